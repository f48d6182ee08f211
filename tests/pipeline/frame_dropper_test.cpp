#include "pipeline/frame_dropper.hpp"

#include <algorithm>
#include <catch2/catch.hpp>

namespace lktrack::test {
namespace {

struct Dropping {
  int dropped = 0;
  double worst_delay = 0;
};

/// Of 1000 frames that are stamped 1/30 s apart, arrive `period` apart, and take `work` seconds each.
Dropping simulate(double period, double work) {
  pipeline::FrameDropper dropper;
  Dropping result;
  double now = 0;
  for (int frame = 0; frame < 1000; ++frame) {
    const double arrival = frame * period;
    const bool was_awaited = arrival >= now;
    now = std::max(now, arrival);
    if (dropper.should_drop(now, frame / 30.0, was_awaited, arrival + period <= now)) {
      ++result.dropped;
    } else {
      now += work;
      result.worst_delay = std::max(result.worst_delay, now - arrival);
    }
  }
  return result;
}

TEST_CASE("frames are dropped only while the work is behind the source's clock") {
  CHECK(simulate(1 / 30.0, 0.02).dropped == 0);
  CHECK(simulate(0.001, 0.02).dropped == 0);  // A file that is poured into a pipe.
  CHECK(simulate(0.1, 0.05).dropped == 0);    // A source that is slower than its own clock.
  const Dropping overloaded = simulate(1 / 30.0, 0.1);
  CHECK(overloaded.dropped == Approx(667).margin(10));
  CHECK(overloaded.worst_delay < 0.5);
}

}  // namespace
}  // namespace lktrack::test
