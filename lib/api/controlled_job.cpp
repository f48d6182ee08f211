#include "api/controlled_job.hpp"

#include <atomic>

#include "options/rules.hpp"

namespace lktrack::api {
namespace {

/// Closing a GPU context would hold up the solver's last pass, so these last as long as the process.
std::shared_ptr<pipeline::DevicePool> lasting_devices() {
  static const auto& pool = *new std::shared_ptr(std::make_shared<pipeline::DevicePool>());
  return pool;
}

}  // namespace

struct ControlledJob::Callbacks {
  /// The pipeline would take a user's exception for a failure of its own, so that is kept for later.
  template <class Call>
  void guard(const Call& call) {
    try {
      call();
    } catch (...) {
      const std::lock_guard lock(mutex);
      if (!exception) exception = std::current_exception();
      is_cancelled = true;
    }
  }

  bool poll() {
    guard([&] {
      if (!is_cancelled && control.cancelled && control.cancelled()) is_cancelled = true;
    });
    return is_cancelled;
  }

  Control control;
  std::atomic<bool> is_cancelled = false;
  std::mutex mutex;
  std::exception_ptr exception;
};

ControlledJob::ControlledJob(const Control& control) : callbacks_(std::make_shared<Callbacks>()) {
  callbacks_->control = control;
  hooks.interrupted = [user = callbacks_] { return user->poll(); };
  if (control.progress) {
    hooks.progress = [user = callbacks_](const pipeline::Progress& now) {
      user->guard([&] { user->control.progress({now.activity, now.done, now.total}); });
    };
  }
  if (control.log) {
    hooks.log = [user = callbacks_](std::string_view line) { user->guard([&] { user->control.log(line); }); };
  }
  if (control.pose) {
    hooks.posed = [user = callbacks_](const ProvisionalPose& pose) {
      user->guard([&] { user->control.pose(live_pose(pose)); });
    };
  }
  hooks.process_ends = control.process_ends;
  if (control.process_ends) hooks.devices = lasting_devices();
}

void ControlledJob::prepare(options::JobKind kind, const std::filesystem::path& input, const Options& given) {
  options = options::make_job(kind, input, settings_of(given));
  if (!callbacks_->control.keep_tracks) return;
  tracks = std::make_shared<KeptTracks>();
  hooks.tracked = [kept = tracks](const FrameTracks& frame) { kept->spool.add(frame); };
}

Result ControlledJob::run(const std::function<pipeline::JobReport()>& work) {
  pipeline::JobReport report;
  try {
    report = work();
  } catch (...) {
    report.failures = {pipeline::current_failure()};
  }
  rethrow_from_callbacks();
  return Result({options, std::move(report), tracks});
}

void ControlledJob::rethrow_from_callbacks() const {
  const std::lock_guard lock(callbacks_->mutex);
  if (callbacks_->exception) std::rethrow_exception(callbacks_->exception);
}

}  // namespace lktrack::api
