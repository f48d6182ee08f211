#include "pipeline/stage.hpp"

#include <atomic>
#include <catch2/catch.hpp>
#include <future>
#include <numeric>

namespace lktrack::pipeline {
namespace {

TEST_CASE("a stage keeps the order and never holds more than its capacity") {
  std::vector<int> received, sent(2000);
  std::iota(sent.begin(), sent.end(), 0);
  std::atomic<int> popped = 0;
  Stage<int> stage(3, [&](auto& inbox) {
    for (; const std::optional<int> item = inbox.pop(); ++popped) received.push_back(*item);
  });
  int most_ahead = 0;
  for (const int item : sent) {
    stage.push(item);
    most_ahead = std::max(most_ahead, item + 1 - popped);
  }
  CHECK(stage.finish());
  CHECK(received == sent);
  CHECK(most_ahead <= 3 + 1);
}

TEST_CASE("a failure travels back along a chain of stages") {
  Stage<int> last(1, [](auto& inbox) {
    while (inbox.pop() != 10) continue;
    throw std::runtime_error("disk full");
  });
  Stage<int> first(1, [&](auto& inbox) {
    while (const std::optional<int> item = inbox.pop()) last.push(*item);
  });
  const auto feed = [&] {
    for (int item = 0; item < 1000; ++item) first.push(item);
  };
  CHECK_THROWS_WITH(feed(), "disk full");
}

TEST_CASE("a stage that is dropped does not run its last step") {
  bool finished = false;
  Stage<int>(4, [&](auto& inbox) {
    while (inbox.pop()) continue;
    finished = true;
  }).push(1);
  CHECK_FALSE(finished);
}

TEST_CASE("a busy stage can be left behind") {
  std::promise<void> release;
  const auto ended = std::make_shared<std::promise<void>>();
  {
    Stage<int> stage(1, [ended, released = release.get_future().share()](auto&) {
      released.wait();
      ended->set_value();
    });
    CHECK_FALSE(stage.finish([] { return true; }));
    stage.abandon();
  }
  release.set_value();
  ended->get_future().wait();
}

}  // namespace
}  // namespace lktrack::pipeline
