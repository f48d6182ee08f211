#include "core/thread_pool.hpp"

#include <atomic>
#include <catch2/catch.hpp>
#include <latch>
#include <set>
#include <utility>

namespace lktrack::test {

TEST_CASE("a loop has the same ranges on any number of threads") {
  ThreadPool pool(3);
  for (const int threads : {0, 1, 2, 4, 100}) {
    std::vector<std::pair<int, int>> ranges(4);
    std::atomic<int> calls = 0;
    const auto note = [&](int first, int end) {
      ranges[first / 3] = {first, end};
      ++calls;
    };
    pool.for_each_range(0, 3, threads, note);
    pool.for_each_range(10, 3, threads, note);
    CHECK(calls == 4);
    CHECK(ranges == std::vector<std::pair<int, int>>{{0, 3}, {3, 6}, {6, 9}, {9, 10}});
  }
}

TEST_CASE("the same workers serve one loop after another") {
  ThreadPool pool(2);
  std::atomic<int> newcomers = 0;
  const auto caller = std::this_thread::get_id();
  for (int loop = 0; loop < 20; ++loop) {
    std::latch all_inside(3);
    pool.for_each_range(3, 1, 3, [&](int /*first*/, int /*end*/) {
      thread_local bool has_served = false;
      if (std::this_thread::get_id() != caller && !std::exchange(has_served, true)) ++newcomers;
      all_inside.arrive_and_wait();
    });
  }
  CHECK(newcomers == 2);
}

TEST_CASE("a loop takes no more threads than it asks for") {
  ThreadPool pool(4);
  pool.for_each_range(5, 1, 5, [](int /*first*/, int /*end*/) {});
  std::vector<std::thread::id> ids(50);
  pool.for_each_range(50, 1, 2, [&](int first, int /*end*/) {
    ids[first] = std::this_thread::get_id();
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  });
  CHECK(std::set(ids.begin(), ids.end()).size() <= 2);
}

TEST_CASE("several threads share a pool, and loops nest") {
  ThreadPool pool(2);
  std::atomic<int> items = 0;
  {
    std::vector<std::jthread> jobs(4);
    for (std::jthread& job : jobs) {
      job = std::jthread([&] {
        pool.for_each_range(200, 1, 3, [&](int /*first*/, int /*end*/) {
          pool.for_each_range(50, 7, 3, [&](int first, int end) { items += end - first; });
        });
      });
    }
  }
  CHECK(items == 4 * 200 * 50);
}

TEST_CASE("a worker's exception reaches the caller, and the pool goes on") {
  ThreadPool pool(1);
  const auto caller = std::this_thread::get_id();
  std::latch both_inside(2);
  const auto fail_in_worker = [&](int /*first*/, int /*end*/) {
    both_inside.arrive_and_wait();
    if (std::this_thread::get_id() != caller) throw std::bad_alloc();
  };
  CHECK_THROWS_AS(pool.for_each_range(2, 1, 2, fail_in_worker), std::bad_alloc);

  const auto fail_from_five = [](int first, int /*end*/) {
    if (first == 5) std::this_thread::sleep_for(std::chrono::milliseconds(5));
    if (first >= 5) throw std::runtime_error(std::to_string(first));
  };
  for (const int threads : {1, 2})
    CHECK_THROWS_WITH(pool.for_each_range(99, 1, threads, fail_from_five), "5");
}

}  // namespace lktrack::test
