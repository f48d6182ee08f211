#include "tracking/kernels.hpp"

#include <opencv2/imgproc.hpp>
#include <opencv2/video/tracking.hpp>

#include "tracking/plan.hpp"
#include "tracking/reference_lk.hpp"
#include "tracking/tracking_support.hpp"

using namespace lktrack;
using namespace lktrack::test;

namespace {

cv::Mat as_mat(const Frame& frame) {
  return {frame.image.height, frame.image.width, CV_8U, frame.image.pixels.get()};
}

/// The pyramid that the kernels build, with its padding.
struct DevicePyramid {
  tracking::Settings settings;
  std::vector<cl_ushort> words;

  DevicePyramid(const Device& device, const TrackerOptions& options, const GrayImage& image)
      : settings(tracking::plan_settings(options, image.width, image.height)), words(settings.pyramid_size) {
    TrackerDevice::Impl& impl = device->impl();
    const cl::CommandQueue queue(impl.context, impl.device);
    tracking::Kernels kernels(impl, impl.program(options.window), queue, settings,
                              std::vector<tracking::Track>(settings.slots));
    const cl::Buffer frame(impl.context, CL_MEM_READ_ONLY, image.size() + tracking::frame_guard);
    const cl::Buffer records(impl.context, CL_MEM_WRITE_ONLY, settings.slots * sizeof(tracking::Record));
    queue.enqueueWriteBuffer(frame, CL_TRUE, 0, image.size(), image.pixels.get());
    kernels.enqueue({}, frame, frame, records, nullptr);
    queue.enqueueReadBuffer(kernels.pyramids(), CL_TRUE, 0, words.size() * sizeof(cl_ushort), words.data());
  }

  double at(int level, int x, int y) const {
    return words[settings.levels[level].origin + y * settings.levels[level].stride + x] /
           double{tracking::PIXEL_UNIT};
  }

  /// Over the level and `border` pixels around it.
  double largest_difference(int level, int border, const std::function<double(int, int)>& expected) const {
    double largest = 0;
    for (int y = -border; y < settings.levels[level].height + border; ++y) {
      for (int x = -border; x < settings.levels[level].width + border; ++x) {
        largest = std::max(largest, std::abs(at(level, x, y) - expected(x, y)));
      }
    }
    return largest;
  }
};

TrackerOptions plain(TrackerOptions options, int window, int levels, double scale = 0.5) {
  options.motion_model = MotionModel::translation;
  options.window = window;
  options.levels = levels;
  options.pyramid_scale = scale;
  return options;
}

void check_against_reference(const Device& device, const TrackerOptions& options,
                             const std::vector<Frame>& frames) {
  const FrameTracks found = track(device, options, frames)[1];
  const auto before = reference_pyramid(frames[0].image, options.levels, options.pyramid_scale);
  const auto after = reference_pyramid(frames[1].image, options.levels, options.pyramid_scale);
  std::vector<double> distances;
  std::size_t disagreements = 0;
  for (std::int64_t id = 0; const SeedPoint& seed : options.seeds) {
    const std::optional<Vec2d> expected = reference_lk(before, after, {seed.x, seed.y}, options);
    const Observation* seen = find(found, id++);
    disagreements += expected.has_value() != (seen != nullptr);
    if (expected && seen) distances.push_back(norm(*expected - Vec2d{seen->x, seen->y}));
  }
  CHECK(distances.size() > options.seeds.size() / 2);
  CHECK(disagreements <= options.seeds.size() / 40);
  CHECK(quantile(distances, 0.95) < 0.005);
}

}  // namespace

TEST_ON_DEVICES(pyramid_matches, "the pyramid and its padding match the reference", "") {
  const int width = GENERATE(96, 101, 7);
  const double scale = GENERATE(0.5, 0.6, 0.9);
  const Frame frame = draw(0, width, 75, waves);
  const DevicePyramid pyramid(device, plain({}, 13, 3, scale), frame.image);
  const auto expected = reference_pyramid(frame.image, tracking::levels_needed(pyramid.settings), scale);
  for (int level = 0; level < static_cast<int>(expected.size()); ++level) {
    CAPTURE(width, scale, level);
    const auto reference = [&](int x, int y) { return expected[level].at(x, y); };
    CHECK(pyramid.largest_difference(level, pyramid.settings.padding, reference) <= level / 30.0);
  }
}

TEST_ON_DEVICES(pyramid_matches_opencv, "the smoothed pyramid matches OpenCV", "") {
  const Frame frame = draw(0, 131, 90, waves);
  const DevicePyramid pyramid(device, {}, frame.image);
  const cv::Matx13f taps(0.125, 0.75, 0.125);
  cv::Mat_<float> expected;
  cv::sepFilter2D(as_mat(frame), expected, CV_32F, taps, taps, {-1, -1}, 0, cv::BORDER_REPLICATE);
  for (int level = 0; level < 3; ++level) {
    CHECK(pyramid.largest_difference(level, 0, [&](int x, int y) { return expected(y, x); }) <=
          (level + 1) / 30.0);
    cv::pyrDown(expected.clone(), expected, {}, cv::BORDER_REPLICATE);
  }
}

TEST_ON_DEVICES(lk_matches, "LK matches the reference for all windows and pyramids", "") {
  const auto [window, levels, scale] = GENERATE(
      table<int, int, double>({{5, 1, 0.5}, {13, 4, 0.5}, {13, 5, 0.7}, {21, 9, 0.9}, {51, 2, 0.5}}));
  CAPTURE(window, levels, scale);
  const double step = levels == 1 ? 0.6 : 3.4;
  check_against_reference(device, plain(seed_grid(200, 150, 1, 19), window, levels, scale),
                          drifting_waves(2, 200, 150, step, -0.6 * step));
}

TEST_ON_DEVICES(termination_matches, "each termination mode stops where the reference does", "") {
  const std::vector<Frame> frames = drifting_waves(2, 200, 150, 1.3, 0.9);
  TrackerOptions options = plain(seed_grid(200, 150, 12, 19), 13, 1);
  const auto median_error = [&](Termination termination, int iterations, double epsilon) {
    options.termination = termination;
    options.max_iterations = iterations;
    options.epsilon = epsilon;
    check_against_reference(device, options, frames);
    std::vector<double> errors;
    const FrameTracks found = track(device, options, frames)[1];
    errors.reserve(found.observations.size());
    for (const Observation& seen : found.observations) {
      errors.push_back(std::hypot(seen.x - options.seeds[seen.track_id].x - 1.3,
                                  seen.y - options.seeds[seen.track_id].y - 0.9));
    }
    return quantile(errors, 0.5);
  };
  CHECK(median_error(Termination::epsilon, 1, 0.001) < 0.04);
  CHECK(median_error(Termination::iterations, 20, 10) < 0.04);
  CHECK(median_error(Termination::both, 1, 0.001) > 0.08);
  CHECK(median_error(Termination::both, 20, 10) > 0.08);
}

TEST_ON_DEVICES(lk_matches_opencv, "LK matches OpenCV", "") {
  render::Renderer renderer(render::preset("walk", 4, 320, 240));
  const std::vector<Frame> frames = {renderer.frame(0), renderer.frame(2)};
  std::vector<cv::Point2f> corners, moved;
  cv::goodFeaturesToTrack(as_mat(frames[0])(cv::Rect(20, 20, 280, 200)), corners, 200, 0.01, 8);
  TrackerOptions options = plain({.detect_corners = false}, 21, 3);
  for (cv::Point2f& corner : corners) options.seeds.push_back({{}, {}, corner.x += 20, corner.y += 20, {}});
  std::vector<std::uint8_t> status;
  cv::calcOpticalFlowPyrLK(as_mat(frames[0]), as_mat(frames[1]), corners, moved, status, cv::noArray(),
                           {21, 21}, 2);
  std::vector<double> distances;
  const FrameTracks found = track(device, options, frames)[1];
  distances.reserve(found.observations.size());
  for (const Observation& seen : found.observations)
    distances.push_back(cv::norm(moved[seen.track_id] - cv::Point2f(seen.x, seen.y)));
  CHECK(distances.size() > 180);
  CHECK(quantile(distances, 0.95) < 0.02);
}

TEST_ON_DEVICES(corners_are_peaks, "corners are peaks of the reference score", "") {
  const Frame frame = draw(0, 250, 170, waves);
  const Plane image = reference_pyramid(frame.image, 1, 0.5)[0];
  const FrameTracks corners = track(device, plain({.max_features = 200}, 13, 0), {frame})[0];
  REQUIRE(corners.observations.size() == 200);
  int misplaced = 0;
  for (const Observation& corner : corners.observations) {
    const int x = static_cast<int>(std::lround(corner.x)), y = static_cast<int>(std::lround(corner.y));
    const auto score = [&](int dx, int dy) { return reference_corner_score(image, x + dx, y + dy); };
    const auto top = [&](double before, double after) {
      return (after - before) / (2 * (2 * score(0, 0) - before - after));
    };
    // A corner halfway between two pixels may round to the lesser of them.
    if (std::max(std::abs(corner.x - x), std::abs(corner.y - y)) == 0.5) continue;
    misplaced += std::hypot(x + top(score(-1, 0), score(1, 0)) - corner.x,
                            y + top(score(0, -1), score(0, 1)) - corner.y) > 0.05;
  }
  CHECK(misplaced == 0);
}

TEST_ON_DEVICES(flat_windows_end, "a window without a corner ends as low_texture", "") {
  TrackerOptions options = seed_grid(80, 80, 30, 20);
  options.motion_model = GENERATE(MotionModel::translation, MotionModel::affine);
  const auto fate = [&](const std::function<double(double, double)>& gray) {
    return track(device, options, {draw(0, 80, 80, gray), draw(1, 80, 80, gray)})[0].observations.at(0).end;
  };
  CHECK(fate(waves) == TrackEnd::none);
  CHECK(fate([](double x, double) { return waves(x, 0); }) == TrackEnd::low_texture);
  options.min_eigenvalue = 1000;
  CHECK(fate(waves) == TrackEnd::low_texture);
  options.min_eigenvalue = 0;
  CHECK(fate([](double, double) { return 90; }) == TrackEnd::low_texture);
}
