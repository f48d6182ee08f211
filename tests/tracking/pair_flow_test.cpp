#include "tracking/pair_flow.hpp"

#include <opencv2/imgproc.hpp>
#include <opencv2/video/tracking.hpp>

#include "core/errors.hpp"
#include "support/has_message.hpp"
#include "tracking/opencl.hpp"
#include "tracking/tracking_support.hpp"

using namespace lktrack;
using namespace lktrack::test;

namespace {

PictureView view_of(const cv::Mat& picture) {
  return {picture.data, picture.cols, picture.rows, picture.channels(),
          static_cast<std::ptrdiff_t>(picture.step)};
}

/// Each channel shows another part of `waves`, moved by `shift`.
cv::Mat moved_waves(cv::Size size, cv::Point2f shift, int channels = 1) {
  cv::Mat picture(size, CV_8UC(channels));
  for (int y = 0; y < size.height; ++y) {
    for (int i = 0; i < size.width * channels; ++i) {
      const int x = i / channels + 300 * (i % channels);
      picture.ptr(y)[i] =
          cv::saturate_cast<std::uint8_t>(waves(double{1} * x - shift.x, double{1} * y - shift.y));
    }
  }
  return picture;
}

std::vector<FlowResult> follow_points(PairFlow& flow, const cv::Mat& before, const cv::Mat& after,
                                      const std::vector<cv::Point2f>& points,
                                      const PairFlowOptions& options = {}) {
  std::vector<FlowQuery> queries;
  queries.reserve(points.size());
  for (const cv::Point2f& point : points) queries.push_back({point.x, point.y, point.x, point.y});
  return flow.follow(view_of(before), view_of(after), queries, options);
}

double miss_of(const FlowResult& result, cv::Point2f truth) {
  return result.found() ? std::hypot(result.x - truth.x, result.y - truth.y) : INFINITY;
}

}  // namespace

TEST_ON_DEVICES(pair_beside_opencv, "a pair's flow is as near the truth as OpenCV's", "") {
  render::Renderer renderer(render::preset("walk", 4, 320, 180));
  const Frame first = renderer.frame(0), second = renderer.frame(3);
  const cv::Mat before(180, 320, CV_8U, first.image.pixels.get()),
      after(180, 320, CV_8U, second.image.pixels.get());
  std::vector<cv::Point2f> corners, theirs;
  cv::goodFeaturesToTrack(before, corners, 300, 0.01, 6);
  std::vector<std::uint8_t> status;
  cv::calcOpticalFlowPyrLK(before, after, corners, theirs, status, cv::noArray());
  PairFlow flow(device);
  const std::vector<FlowResult> ours = follow_points(flow, before, after, corners);

  std::vector<double> our_misses, their_misses;
  for (std::size_t i = 0; i < corners.size(); ++i) {
    const render::SurfacePoint point = renderer.point_under(0, {corners[i].x, corners[i].y});
    if (!renderer.visible(3, point)) continue;
    const Vec2d pixel = renderer.pixel_of(3, point).value_or(Vec2d{});
    const cv::Point2f truth(static_cast<float>(pixel[0]), static_cast<float>(pixel[1]));
    our_misses.push_back(miss_of(ours[i], truth));
    their_misses.push_back(status[i] != 0 ? cv::norm(theirs[i] - truth) : INFINITY);
  }
  REQUIRE(our_misses.size() > 150);
  for (const double share : {0.5, 0.9}) CHECK(quantile(our_misses, share) <= quantile(their_misses, share));
}

TEST_ON_DEVICES(pair_units, "a pair's differences and eigenvalues are OpenCV's", "") {
  const cv::Point2f shift(5.3F, -2.6F);
  const std::vector<cv::Point2f> points = {{60, 50}, {71.25F, 62.5F}, {90.7F, 55.1F}};
  PairFlow flow(device);
  for (const auto& [channels, window] :
       {std::pair(1, cv::Size(21, 21)), {2, {16, 33}}, {3, {40, 9}}, {4, {24, 24}}, {1, {65, 53}}}) {
    CAPTURE(channels, window);
    const cv::Mat before = moved_waves({150, 120}, {}, channels),
                  after = moved_waves({150, 120}, shift, channels);
    const std::vector<FlowResult> ours =
        follow_points(flow, before, after, points, {window.width, window.height});
    std::vector<cv::Point2f> ends;
    std::vector<std::uint8_t> status;
    std::vector<float> differences, eigenvalues;
    cv::calcOpticalFlowPyrLK(before, after, points, ends, status, eigenvalues, window, 3, {},
                             cv::OPTFLOW_LK_GET_MIN_EIGENVALS);
    // With no iterations, OpenCV measures the difference at our positions.
    for (std::size_t i = 0; i < points.size(); ++i) ends[i] = {ours[i].x, ours[i].y};
    cv::calcOpticalFlowPyrLK(before, after, points, ends, status, differences, window, 0,
                             {cv::TermCriteria::COUNT, 0, 0}, cv::OPTFLOW_USE_INITIAL_FLOW);
    for (std::size_t i = 0; i < points.size(); ++i) {
      CHECK(miss_of(ours[i], points[i] + shift) < 0.1);
      CHECK(ours[i].eigenvalue == Approx(1024 * eigenvalues[i]).epsilon(0.002));
      CHECK(ours[i].difference == Approx(differences[i]).margin(0.01));
    }
  }
}

TEST_ON_DEVICES(pair_corners, "a pair's flow holds in the corners of a tiny picture", "") {
  const cv::Point2f shift(0.6F, -0.7F);
  const std::vector<cv::Point2f> points = {{-0.5F, 28.5F}, {35, 1},  {36.5F, 28.5F},
                                           {-0.5F, -0.5F}, {NAN, 3}, {3, 1e30F}};
  // With one work-item in a group, a GPU runs the CPU's form of the kernels.
  for (const std::size_t group : {device->impl().limits.group, std::size_t{1}}) {
    device->impl().limits.group = group;
    PairFlow flow(device);
    const std::vector<FlowResult> results =
        follow_points(flow, moved_waves({37, 29}, {}, 3), moved_waves({37, 29}, shift, 3), points, {17, 11});
    for (const int inside : {0, 1}) CHECK(miss_of(results[inside], points[inside] + shift) < 0.3);
    for (const int outside : {2, 3, 4, 5}) CHECK(!results[outside].found());
  }
}

TEST_ON_DEVICES(pair_memory, "the pictures that a pair's flow keeps change no result", "") {
  const std::vector<cv::Point2f> points = {{30, 30}, {55.5F, 41}, {80, 62}};
  cv::RNG random(7);
  cv::Mat before, after;  // copyTo draws on the same memory while the shape stays.
  PairFlow used(device);
  for (int call = 0; call < 60; ++call) {
    const cv::Size size = call < 40 ? cv::Size(96, 72) : cv::Size(108, 64);
    for (cv::Mat* picture : {&before, &after}) {
      moved_waves(size, {2.5F * static_cast<float>(random.uniform(0, 3)), 0}, call / 10 == 2 ? 3 : 1)
          .copyTo(*picture);
      picture->ptr(62)[80] += random.uniform(0, 2);
    }
    const PairFlowOptions options{.window_width = call % 7 == 6 ? 41 : 15, .max_level = random.uniform(0, 3)};
    PairFlow fresh(device);
    const std::vector<FlowResult> results = follow_points(used, before, after, points, options),
                                  expected = follow_points(fresh, before, after, points, options);
    REQUIRE(expected[0].found());
    REQUIRE(std::memcmp(results.data(), expected.data(), points.size() * sizeof(FlowResult)) == 0);
  }
}

TEST_CASE("a pair's flow refuses a device that would cut its loops short") {
  const Device device = open_device("cpu");
  device->impl().limits.loop_turns = 65'535;
  PairFlow flow(device);
  const cv::Mat picture = moved_waves({140, 140}, {});
  CHECK_THROWS_MATCHES(follow_points(flow, picture, picture, {{70, 70}}, {127, 127}), DeviceError,
                       has_message("cuts long loops short"));
  CHECK(follow_points(flow, picture, picture, {{70, 70}})[0].found());
}
