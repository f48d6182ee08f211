#include "watch.hpp"

#include <future>

namespace lktrack::python {

Control Watch::control() {
  Control control;
  control.cancelled = [this] { return is_cancelled_.load(); };
  control.progress = [this](const Progress& now) {
    const std::lock_guard lock(mutex_);
    if (!news_.empty() && news_.back().activity == now.activity) news_.pop_back();
    news_.push_back(now);
  };
  return control;
}

void Watch::run(const std::function<void()>& work, nb::handle progress) {
  std::future<void> ended = std::async(std::launch::async, work);
  try {
    for (bool is_running = true; is_running;) {
      {
        const nb::gil_scoped_release release;
        is_running = ended.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready;
      }
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      report(progress);
    }
  } catch (...) {
    cancel();
    const nb::gil_scoped_release release;
    ended.wait();
    throw;
  }
  ended.get();
}

void Watch::report(nb::handle progress) {
  std::vector<Progress> news;
  {
    const std::lock_guard lock(mutex_);
    news.swap(news_);
  }
  if (progress.is_none()) return;
  for (const Progress& now : news) progress(now.activity, now.done, now.total);
}

}  // namespace lktrack::python
