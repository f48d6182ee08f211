#include "solver/cpu/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <thread>
#include <vector>

#include "core/cpu_count.hpp"

namespace lktrack::solver {

void for_each_range(int count, int chunk, int threads, const std::function<void(int, int)>& work) {
  std::atomic<int> next = 0;
  const auto drain = [&] {
    for (int first = next.fetch_add(chunk); first < count; first = next.fetch_add(chunk)) {
      work(first, std::min(first + chunk, count));
    }
  };
  std::vector<std::jthread> others;
  for (int i = 1; i < threads && i * chunk < count; ++i) others.emplace_back(drain);
  drain();
}

int threads_for(std::size_t observations) {
  constexpr std::size_t observations_per_thread = 8'000;
  static const std::size_t cores = std::min(usable_cores(), 16);
  return static_cast<int>(std::clamp<std::size_t>(observations / observations_per_thread, 1, cores));
}

}  // namespace lktrack::solver
