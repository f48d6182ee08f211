#include "scene/frame_store.hpp"

#include <catch2/catch.hpp>

#include "synthetic/cameras.hpp"

namespace lktrack::test {

using namespace scene;

TEST_CASE("frames come back from the spool file with their tracks' slip") {
  CameraSetup options;
  options.camera = pinhole_camera;
  FrameStore store(options);
  constexpr int frames = 300, tracks = 4000;  // More than stays in memory.
  for (int frame = 0; frame < frames; ++frame) {
    FrameTracks seen;
    seen.frame = frame + 1001;
    seen.time = frame / 10.0;
    for (int track = 0; track < tracks; ++track)
      seen.observations.push_back({7 * track, 2.0F * frame, track % 2 * 479.0F});
    store.add(seen);
  }
  store.close();
  REQUIRE(store.size() == frames);
  CHECK(store.frame_period() == Approx(0.1));
  for (const int frame : {0, 150, frames - 1}) {
    const Keypoints keypoints = store.keypoints(frame);
    REQUIRE(keypoints.size() == tracks);
    CHECK(store.number(frame) == frame + 1001);
    CHECK(store.track_id(keypoints[5].track) == 35);
    CHECK(keypoints[0].x == 2.0F * frame);
    CHECK(keypoints[0].slip_x == Approx(-10));  // 20 px/s, in the top row.
    CHECK(keypoints[1].slip_x == Approx(10));
  }
}

}  // namespace lktrack::test
