#include "export/chosen/marks.hpp"

#include <algorithm>
#include <opencv2/imgproc.hpp>

namespace lktrack::exports {
namespace {

constexpr int mark_bits = 4;  // Marks are placed in sixteenths of a pixel.
constexpr std::size_t mark_trail_frames = 30;
constexpr std::size_t most_labels = 40;  // More would cover the picture.

cv::Point in_sixteenths(const Vec2d& pixel) {
  constexpr double farthest = 30'000;  // OpenCV draws in 16.16 fixed point.
  return cv::Point2d(std::clamp(pixel[0], -farthest, farthest), std::clamp(pixel[1], -farthest, farthest)) *
         (1 << mark_bits);
}

int pen_width(const cv::Mat& canvas) {
  return std::max(1, std::max(canvas.rows, canvas.cols) / 900);
}

/// The same hues as in viewer.js.
cv::Scalar mark_colour(std::size_t index) {
  cv::Mat3f colour(1, 1, cv::Vec3f(static_cast<float>((190 + 137 * index) % 360), 0.66F, 0.9F));
  cv::cvtColor(colour, colour, cv::COLOR_HLS2BGR);
  return cv::Scalar(colour(0, 0)) * 255;
}

/// OpenCV's fonts have only ASCII.
std::string label_of(const Query& query) {
  const bool can_be_drawn = std::ranges::all_of(query.name, [](char c) { return c >= ' ' && c <= '~'; });
  return can_be_drawn && !query.name.empty() ? query.name.substr(0, 40) : std::to_string(query.track_id);
}

}  // namespace

void PointMarks::draw(cv::Mat& canvas, const std::vector<Query>& queries, const FollowedFrame& frame) {
  trails_.resize(queries.size());
  const int width = pen_width(canvas), radius = (3 + 3 * width) << mark_bits;
  for (std::size_t i = 0; i < queries.size(); ++i) {
    const cv::Point at = in_sixteenths(frame.points[i].pixel);
    const cv::Scalar colour = mark_colour(i);
    if (trails_[i].size() == mark_trail_frames) trails_[i].pop_front();
    trails_[i].push_back(at);
    cv::polylines(canvas, std::vector<cv::Point>(trails_[i].begin(), trails_[i].end()), false, colour, width,
                  cv::LINE_AA, mark_bits);
    if (frame.points[i].visible) {
      cv::circle(canvas, at, radius, colour, width, cv::LINE_AA, mark_bits);
    } else {
      for (const cv::Point arm : {cv::Point(radius, radius), cv::Point(radius, -radius)})
        cv::line(canvas, at - arm, at + arm, colour, width, cv::LINE_AA, mark_bits);
    }
    if (queries.size() > most_labels) continue;
    const cv::Point corner = (at + cv::Point(radius, -radius) * 1.3) / (1 << mark_bits);
    for (const auto& [ink, weight] : {std::pair(cv::Scalar::all(0), width + 2), {colour, width}}) {
      cv::putText(canvas, label_of(queries[i]), corner, cv::FONT_HERSHEY_SIMPLEX, 0.1 + 0.35 * width, ink,
                  weight, cv::LINE_AA);
    }
  }
}

void draw_plane_marks(cv::Mat& canvas, const Quad& corners) {
  if (winding_of(corners) == 0) return;
  constexpr int cells = 4;
  const std::array<cv::Point2f, 4> from = {{{0, 0}, {cells, 0}, {cells, cells}, {0, cells}}};
  std::array<cv::Point2f, 4> to;
  for (int i = 0; i < 4; ++i) to[i] = cv::Point2d(corners[i][0], corners[i][1]);
  const cv::Matx33d picture_from_grid = cv::getPerspectiveTransform(from.data(), to.data());
  const auto node = [&](int u, int v) {
    const cv::Vec3d pixel = picture_from_grid * cv::Vec3d(u, v, 1);
    return in_sixteenths({pixel[0] / pixel[2], pixel[1] / pixel[2]});
  };
  const int width = pen_width(canvas);
  const cv::Scalar colour = mark_colour(0);
  for (int i = 0; i <= cells; ++i) {
    const int weight = i % cells == 0 ? width + 1 : 1;
    cv::line(canvas, node(i, 0), node(i, cells), colour, weight, cv::LINE_AA, mark_bits);
    cv::line(canvas, node(0, i), node(cells, i), colour, weight, cv::LINE_AA, mark_bits);
  }
  cv::circle(canvas, node(0, 0), (3 + 3 * width) << mark_bits, colour, width, cv::LINE_AA, mark_bits);
}

}  // namespace lktrack::exports
