#include "core/worker.hpp"

#include <catch2/catch.hpp>

namespace lktrack::test {

TEST_CASE("a worker runs its tasks on one other thread, and hands back their failures") {
  Worker worker;
  std::thread::id first, second;
  CHECK_FALSE(worker.is_busy());
  worker.start(std::packaged_task<void()>([&] { first = std::this_thread::get_id(); }));
  CHECK(worker.is_busy());
  worker.wait();
  worker.start(std::packaged_task<void()>([] { throw std::domain_error("failed"); }));
  CHECK_THROWS_AS(worker.wait(), std::domain_error);
  CHECK_FALSE(worker.is_busy());
  worker.start(std::packaged_task<void()>([&] { second = std::this_thread::get_id(); }));
  worker.wait();
  CHECK(first == second);
  CHECK(first != std::this_thread::get_id());
}

TEST_CASE("a worker that is destroyed finishes its task first") {
  bool is_done = false;
  Worker().start(std::packaged_task<void()>([&] { is_done = true; }));
  CHECK(is_done);
}

}  // namespace lktrack::test
