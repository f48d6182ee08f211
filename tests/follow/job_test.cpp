#include <catch2/catch.hpp>

#include "core/errors.hpp"
#include "follow/drawn_clip.hpp"

namespace lktrack::test {
namespace {

const Vec2 pan_step(1.5F, -0.5F);

DrawnClip panning_clip(int frame_count, int width = 96, int height = 72) {
  return {frame_count, [](int frame, const Vec2& at) { return mottle(at - frame * pan_step); }, width,
          height};
}

}  // namespace

TEST_CASE("each frame gets its time, its points and the background's motion") {
  DrawnClip clip = panning_clip(8);
  clip.frames.erase(clip.frames.begin() + 2);  // As damage would.
  const follow::Result result = clip.run({query_at(4, {50, 36})});
  REQUIRE(result.frames.size() == 7);
  for (std::size_t i = 0; i < 7; ++i) {
    const follow::FollowedFrame frame = result.frames[i];
    const auto index = static_cast<int>(clip.frames[i].index);
    CHECK(frame.index == index);
    CHECK(frame.time == clip.frames[i].time);
    CHECK(error_of(frame.points[0], Vec2(50, 36) + (index - 4) * pan_step) < 0.2F);
    const cv::Vec3d middle = cv::Matx33d(frame.frame_from_first.data()) * cv::Vec3d(48, 36, 1);
    CHECK(follow::length(Vec2(middle[0], middle[1]) / middle[2] - Vec2(48, 36) - index * pan_step) < 0.2F);
  }
}

TEST_CASE("a large frame is halved, and the result is in its own pixels", "[slow]") {
  const follow::Result result =
      panning_clip(8, 192, 144).run({query_at(7, {100, 60})}, {.max_pixels = 10'000});
  CHECK(error_of(result.frames[0].points[0], Vec2(100, 60) - 7 * pan_step) < 0.3F);
  CHECK(result.frames[7].frame_from_first[2] == Approx(7 * pan_step[0]).margin(0.5));
}

TEST_CASE("the number of threads changes no number", "[slow]") {
  const DrawnClip clip(16, [](int frame, const Vec2& at) {
    const Vec2 moved = at - Vec2(9.0F * frame, 0);
    return std::abs(moved[0]) < 25 ? mottle(moved, 1) : mottle(at - frame * pan_step);
  });
  std::vector<follow::Query> queries(24);
  for (int i = 0; i < 24; ++i) queries[i] = query_at(i % 12, Vec2(10 + 7 * i, 10 + i * 37 % 120));
  const auto numbers = [&](int threads) {
    std::vector<float> all;
    for (const follow::FollowedFrame& frame : clip.run(queries, {.threads = threads}).frames)
      for (const follow::Estimate& point : frame.points)
        all.insert(all.end(), {point.x, point.y, point.confidence, point.visible ? 1.0F : 0});
    return all;
  };
  CHECK(numbers(1) == numbers(5));
}

TEST_CASE("short queues of frames lose no step", "[slow]") {
  const follow::Result result =
      panning_clip(14).run({query_at(0, {30, 40})}, {.max_waiting_frames = 4, .revised_frames = 2});
  REQUIRE(result.frames.size() == 14);
  CHECK(error_of(result.frames[13].points[0], Vec2(30, 40) + 13 * pan_step) < 0.2F);
  CHECK(result.frames[13].frame_from_first[2] == Approx(13 * pan_step[0]).margin(0.5));
}

TEST_CASE("a job that is stopped keeps the frames that it reached") {
  const follow::Result result = panning_clip(6).run({query_at(1, {40, 30}), query_at(5, {60, 30})}, {},
                                                    [](std::int64_t read) { return read < 3; });
  CHECK(result.stopped);
  REQUIRE(result.frames.size() == 3);
  CHECK(result.frames[2].index == 3);
  CHECK(result.frames[2].points[0].visible);
  CHECK_FALSE(result.frames[2].points[1].visible);
}

TEST_CASE("keys that cannot be followed are refused") {
  const DrawnClip clip = panning_clip(2);
  CHECK_THROWS_AS(clip.run({follow::Query{}}), UsageError);
  CHECK_THROWS_AS(clip.run({{{{1, 5, 5}, {1, 6, 6}}}}), UsageError);
  CHECK_THROWS_AS(clip.run({query_at(0, {96, 10})}), InputError);
  CHECK_THROWS_AS(clip.run({query_at(0, {std::nanf(""), 10})}), InputError);
  CHECK_THROWS_AS(clip.run({query_at(2, {10, 10})}), InputError);
}

TEST_CASE("points in the corners of a tiny or blank clip stay finite") {
  const DrawnClip clip(
      4, [](int frame, const Vec2& at) { return frame == 2 ? Bgr() : mottle(at); }, 17, 16);
  for (const follow::FollowedFrame& frame :
       clip.run({query_at(1, {-0.5F, -0.5F}), query_at(2, {16.5F, 15.5F})}).frames) {
    for (const follow::Estimate& point : frame.points) {
      CHECK(std::isfinite(point.x + point.y));
      CHECK((point.confidence >= 0 && point.confidence <= 1));
    }
  }
}

}  // namespace lktrack::test
