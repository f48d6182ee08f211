#include <algorithm>
#include <catch2/catch.hpp>

#include "follow/drawn_clip.hpp"

namespace lktrack::test {
namespace {

using Path = std::function<Vec2(int frame)>;

/// Requires the point to be seen, and near its path, in the frames `first` to `last`.
void require_followed(const follow::Result& result, std::size_t point, const Path& path, int first, int last,
                      float tolerance) {
  for (int frame = first; frame <= last; ++frame) {
    CAPTURE(point, frame);
    const follow::Estimate estimate = result.frames[frame].points[point];
    REQUIRE(estimate.visible);
    REQUIRE(error_of(estimate, path(frame)) < tolerance);
  }
}

Vec2 turned(const Vec2& v, float angle) {
  return {std::cos(angle) * v[0] - std::sin(angle) * v[1], std::sin(angle) * v[0] + std::cos(angle) * v[1]};
}

const Bgr orange(30, 120, 240);

}  // namespace

TEST_CASE("points are followed both ways through a turn and a zoom", "[slow]") {
  const Vec2 centre(96, 72);
  const auto zoom = [](int frame) { return std::pow(1.02F, static_cast<float>(frame - 15)); };
  const auto angle = [](int frame) { return 0.04F * (frame - 15); };
  const DrawnClip clip(31, [&](int frame, const Vec2& at) {
    return mottle(turned(at - centre, -angle(frame)) / zoom(frame));
  });
  const std::vector<Vec2> offsets = {{30, 5}, {-20, 25}, {-8.5F, -33.25F}};
  const auto place = [&](const Vec2& offset, int frame) {
    return centre + zoom(frame) * turned(offset, angle(frame));
  };
  const follow::Result result =
      clip.run({query_at(15, place(offsets[0], 15)), query_at(0, place(offsets[1], 0)),
                query_at(30, place(offsets[2], 30))});
  REQUIRE(result.frames.size() == 31);
  for (std::size_t i = 0; i < offsets.size(); ++i)
    require_followed(
        result, i, [&](int frame) { return place(offsets[i], frame); }, 0, 30, 0.3F);
}

TEST_CASE("a covered point is carried, has little confidence, and is found again", "[slow]") {
  const auto pan = [](int frame) { return Vec2(0.5F * frame, 0.3F * frame); };
  const auto front_edge = [](int frame) { return 40.0F + 4 * frame; };
  const DrawnClip clip(42, [&](int frame, const Vec2& at) {
    const float behind = front_edge(frame) - at[0];
    return behind > 0 && behind < 50 ? mottle({behind, at[1]}, 1) : mottle(at - pan(frame));
  });
  const std::vector<follow::Query> queries = {query_at(0, {80, 30}), query_at(0, {80, 65}),
                                              query_at(0, {80, 100})};
  const follow::Result result = clip.run(queries);
  for (std::size_t i = 0; i < queries.size(); ++i) {
    const Path path = [&](int frame) { return Vec2(80, queries[i].keys[0].y) + pan(frame); };
    require_followed(result, i, path, 0, 8, 0.5F);
    require_followed(result, i, path, 30, 41, 0.5F);
    CHECK(result.frames[41].points[i].confidence > 0.9F);
    for (int frame = 14; frame <= 24; ++frame) {
      CAPTURE(i, frame);
      const follow::Estimate hidden = result.frames[frame].points[i];
      REQUIRE_FALSE(hidden.visible);
      REQUIRE(hidden.confidence < 0.2F);
      REQUIRE(error_of(hidden, path(frame)) < 2);
    }
  }
}

TEST_CASE("a point that leaves the picture is found when it returns", "[slow]") {
  const Path path = [](int frame) { return Vec2(40 - 80 * std::sin(3.1416F * frame / 40), 70); };
  const DrawnClip clip(41, [&](int frame, const Vec2& at) { return mottle(at - path(frame)); });
  const follow::Result result = clip.run({query_at(0, path(0))});
  CHECK_FALSE(result.frames[20].points[0].visible);
  CHECK(error_of(result.frames[20].points[0], path(20)) < 2);
  require_followed(result, 0, path, 36, 40, 0.3F);
}

TEST_CASE("a blurred ball is followed from rest, and through a wall", "[slow]") {
  const auto flight = [](float frame) {
    const float t = std::max(frame - 6, 0.0F);
    return Vec2(20 + 14 * t, 120 - 17 * t + 0.85F * t * t);
  };
  const DrawnClip clip(
      26,
      [&](int frame, const Vec2& at) {
        if (at[0] > 150 && at[0] < 200) return mottle(at, 1);
        const Bgr behind = mottle(at);
        Bgr sum;
        for (const float shutter : {-0.2F, 0.0F, 0.2F})
          sum += with_disc(behind, at, flight(frame + shutter), 6, orange);
        return sum / 3;
      },
      304, 144);
  const follow::Result result = clip.run({query_at(0, flight(0))});
  require_followed(result, 0, flight, 0, 5, 0.2F);
  require_followed(result, 0, flight, 6, 14, 2);
  CHECK_FALSE(result.frames[17].points[0].visible);
  CHECK(error_of(result.frames[17].points[0], flight(17)) < 8);
  require_followed(result, 0, flight, 20, 25, 2);
}

TEST_CASE("colour tells a marker from a background that is as bright", "[slow]") {
  const Path path = [](int frame) { return Vec2(96, 72) + turned({45, 0}, 0.2F * frame); };
  const DrawnClip clip(16, [&](int frame, const Vec2& at) {
    return with_disc({60, 140, 60}, at, path(frame), 5, {60, 79, 180});
  });
  require_followed(clip.run({query_at(8, path(8))}), 0, path, 0, 15, 0.5F);
}

TEST_CASE("a covered marker does not jump to its twin", "[slow]") {
  const DrawnClip clip(24, [](int frame, const Vec2& at) {
    if (frame >= 6 && frame < 20 && at[0] > 40 && at[0] < 85) return Bgr(90, 60, 40);
    return with_disc(with_disc(Bgr::all(150), at, {65, 70}, 5, orange), at, {105, 70}, 5, orange);
  });
  const follow::Result result = clip.run({query_at(0, {65, 70})});
  for (int frame = 6; frame < 20; ++frame) CHECK_FALSE(result.frames[frame].points[0].visible);
  require_followed(
      result, 0, [](int) { return Vec2(65, 70); }, 21, 23, 0.3F);
}

TEST_CASE("a point on a sheet that bends is followed", "[slow]") {
  const auto sag = [](int frame, float x) {
    return Vec2(0, 12 * std::sin(0.25F * frame) * std::sin(x / 20));
  };
  const DrawnClip clip(26, [&](int frame, const Vec2& at) { return mottle(at - sag(frame, at[0])); });
  const std::vector<follow::Query> queries = {query_at(0, {31, 70}), query_at(0, {63, 50}),
                                              query_at(0, {110, 90})};
  const follow::Result result = clip.run(queries);
  for (std::size_t i = 0; i < queries.size(); ++i) {
    const follow::Key& key = queries[i].keys[0];
    require_followed(
        result, i, [&](int frame) { return Vec2(key.x, key.y) + sag(frame, key.x); }, 0, 25, 1);
  }
}

TEST_CASE("motionless points do not drift, even on a plain floor", "[slow]") {
  const DrawnClip clip(
      120, [](int, const Vec2& at) { return at[1] < 50 ? mottle(at) : Bgr::all(110 + at[0] / 20); }, 192, 144,
      2.5F);
  const follow::Result result = clip.run({query_at(0, {90, 25}), query_at(0, {60, 100})});
  // The noise scatters each frame by about 0.1 px. Drift would show in the mean.
  require_followed(
      result, 0, [](int) { return Vec2(90, 25); }, 0, 119, 0.4F);
  Vec2 mean;
  for (int frame = 90; frame < 120; ++frame)
    mean += Vec2(result.frames[frame].points[0].x, result.frames[frame].points[0].y) / 30;
  CHECK(follow::length(mean - Vec2(90, 25)) < 0.15F);
  require_followed(
      result, 1, [](int) { return Vec2(60, 100); }, 0, 119, 1);
}

TEST_CASE("a path passes through each key from both sides", "[slow]") {
  const auto pan = [](int frame) { return Vec2(1.0F * frame, 0); };
  const DrawnClip clip(21, [&](int frame, const Vec2& at) { return mottle(at - pan(frame)); });
  // The second key corrects the first by 2 px.
  const follow::Result result = clip.run({{{{15, 75, 72}, {5, 65, 70}}}});
  for (const follow::FollowedFrame& frame : result.frames) {
    const auto index = static_cast<int>(frame.index);
    CAPTURE(index);
    const float along = std::clamp((index - 5) / 10.0F, 0.0F, 1.0F);
    CHECK(error_of(frame.points[0], Vec2(60, 70 + 2 * along) + pan(index)) < 0.2F);
    if (index != 5 && index != 15) continue;
    CHECK(error_of(frame.points[0], Vec2(60, 70 + 2 * along) + pan(index)) == 0);
    CHECK(frame.points[0].confidence == 1);
  }
}

}  // namespace lktrack::test
