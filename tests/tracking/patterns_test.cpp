#include <opencv2/imgproc.hpp>

#include "renderer/random.hpp"
#include "tracking/tracking_support.hpp"

using namespace lktrack;
using namespace lktrack::test;

namespace {

constexpr int ruler_width = 480, ruler_height = 240;

/// A striped ruler before a bare wall, `shift` pixels along.
double ruler(double x, double y, double period, double shift) {
  const double along = x - shift + 0.03 * y, across = y - 120 - 0.03 * (x - 240);
  const double stripes =
      130 + 100 * std::clamp(std::sin(2 * std::numbers::pi * along / period) * 2, -1.0, 1.0);
  const double inside = std::min(18 - std::abs(across), 200 - std::abs(x - shift - 240));
  return std::lerp(30.0, stripes, std::clamp(0.5 + inside / 2, 0.0, 1.0));
}

/// The tracks from frame `first` on that stray more than 10 pixels from the ruler's own motion.
int count_strays(const std::vector<FrameTracks>& result, int first, double speed) {
  int strays = 0;
  for (const auto& [id, history] : by_track({result.begin() + first, result.end()})) {
    const TimedObservation &start = history.front(), &end = history.back();
    strays += std::abs(end.seen.x - start.seen.x - speed * (end.frame - start.frame)) > 10;
  }
  return strays;
}

}  // namespace

TEST_ON_DEVICES(rulers_stand_still, "tracks do not run along a ruler that appears after a title card", "") {
  cv::Mat1b card(ruler_height, ruler_width, std::uint8_t{255});
  for (int line = 0; const char* words : {"Measuring a ruler, film 11", "Uniform motion", "Physics lab II"})
    cv::putText(card, words, {60, 95 + 30 * line++}, cv::FONT_HERSHEY_SIMPLEX, 0.8, 0, 2, cv::LINE_AA);
  int strays = 0;
  for (const double period : {9.0, 13.0, 16.0}) {
    for (const int mixed : {0, 1, 2, 3}) {
      render::Random random(mixed);
      std::vector<Frame> frames(12);
      for (int i = 0; i < 12; ++i) {
        const double share = std::clamp((i - 2.0) / (mixed + 1), 0.0, 1.0);
        frames[i] = draw(i, ruler_width, ruler_height, [&](double x, double y) {
          const double title = card(static_cast<int>(y), static_cast<int>(x));
          return std::lerp(title, ruler(x, y, period, 0), share) + 1.5 * random.nearly_normal();
        });
      }
      const std::vector<FrameTracks> result = track(device, {}, frames);
      CHECK(result[10].observations.size() > 50);
      strays += count_strays(result, 3 + mixed, 0);
    }
  }
  CHECK(strays <= 3);
}

TEST_ON_DEVICES(rulers_may_move, "a moving ruler is followed", "") {
  for (const double speed : {1.0, 5.0}) {
    CAPTURE(speed);
    std::vector<Frame> frames(8);
    for (int i = 0; i < 8; ++i)
      frames[i] =
          draw(i, ruler_width, ruler_height, [&](double x, double y) { return ruler(x, y, 16, speed * i); });
    const std::vector<FrameTracks> result = track(device, {}, frames);
    CHECK(result.back().observations.size() > 50);
    CHECK(count_strays(result, 0, speed) == 0);
  }
}
