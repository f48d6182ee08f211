#include <catch2/catch.hpp>

#include "follow/blob.hpp"
#include "follow/drawn_clip.hpp"

namespace lktrack::test {
namespace {

follow::Pyramid picture(const std::function<Bgr(const Vec2&)>& paint) {
  DrawnClip clip(
      1, [&](int, const Vec2& at) { return paint(at); }, 128, 96, 0);
  return {cv::Mat(96, 128, CV_8UC3, clip.frames[0].bgr.data()), 0};
}

}  // namespace

TEST_CASE("a view recovers an affine map under a change of light") {
  const Vec2 key(60, 50), moved(63.4F, 47.8F);
  const follow::Mat2 shape(1.08F, 0.1F, -0.06F, 0.95F), inverse = shape.inv();
  const follow::View view(picture([](const Vec2& at) { return mottle(at); }), {key}, 0);
  const auto later =
      picture([&](const Vec2& at) { return 0.8F * mottle(key + inverse * (at - moved)) + Bgr::all(20); });
  const follow::Match match = view.match(later, {key}, follow::Start::far);
  CHECK(follow::length(match.pose.at - moved) < 0.1F);
  CHECK(cv::norm(match.pose.shape - shape) < 0.04);
  CHECK(match.cost < 0.05F);
  CHECK(view.match(picture([](const Vec2& at) { return mottle(at, 1); }), {key}, follow::Start::far).cost >
        0.4F);
  CHECK(follow::length(view.find(later, {{25, 70}}, 60, 3).at(0).pose.at - moved) < 0.3F);
}

TEST_CASE("a blob is a compact spot, and is found on another background") {
  const Bgr red(40, 40, 220);
  const auto blob = follow::Blob::around(picture([&](const Vec2& at) {
                                           return with_disc(Bgr::all(30), at, {40, 40}, 6, red);
                                         }),
                                         {41, 40});
  REQUIRE(blob);
  const follow::Blob found = blob.value_or(follow::Blob());
  CHECK(found.is_alone());
  CHECK(found.radius() == Approx(6).margin(1));
  const auto later = picture([&](const Vec2& at) {
    return with_disc(mottle(at), at, {90.3F, 60.6F}, 6, red);
  });
  CHECK(follow::length(found.find(later, {{40, 40}}, 70).at(0).pose.at - Vec2(91.3F, 60.6F)) < 0.3F);

  const auto stripe = picture([&](const Vec2& at) { return std::abs(at[1] - 40) < 5 ? red : Bgr::all(30); });
  CHECK_FALSE(follow::Blob::around(stripe, {60, 40}));
}

TEST_CASE("frames come back the same from the temporary file") {
  follow::FollowedFrames frames;
  for (int i = 0; i < 150; ++i) {  // 2.4 MB
    const follow::Estimate point{static_cast<float>(i), 2, i % 2 == 0, 0.5F};
    frames.push_back({2 * i, i / 30.0, std::vector(1000, point)});
  }
  int i = 0;
  for (const follow::FollowedFrame& frame : frames) {
    REQUIRE(frame.index == 2 * i);
    REQUIRE(frame.points.size() == 1000);
    REQUIRE(frame.points.back().x == static_cast<float>(i));
    REQUIRE(frame.points.front().visible == (i % 2 == 0));
    ++i;
  }
  CHECK(i == 150);
}

}  // namespace lktrack::test
