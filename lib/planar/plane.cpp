#include "planar/plane.hpp"

#include <fmt/format.h>

#include <future>
#include <opencv2/imgproc.hpp>

#include "core/errors.hpp"
#include "planar/plane_tracker.hpp"
#include "tracking/tracker.hpp"

namespace lktrack::planar {
namespace {

cv::Mat mat_of(const GrayImage& image) {
  return {image.height, image.width, CV_8U, image.pixels.get()};
}

void check_size(const char* what, int width, int height, const video::ColourFrame& frame) {
  if (width == frame.width && height == frame.height) return;
  throw InputError(fmt::format("the {} is {}x{}, but frame {} is {}x{}", what, width, height, frame.index,
                               frame.width, frame.height));
}

/// One direction from the key frame. While a run of frames is aligned on another thread, the next is read
/// and tracked.
class Pass {
 public:
  Pass(const PlaneQuery& query, const std::shared_ptr<tracking::TrackerDevice>& device)
      : query_(query), tracker_(device, {.max_features = query.options.track_count, .descriptors = false}) {}

  bool has_started() const { return plane_ != nullptr; }

  void push(const video::ColourFrame& frame) {
    const GrayImage mask = query_.mask ? query_.mask(frame.index) : GrayImage{};
    if (!mask.empty()) check_size("mask", mask.width, mask.height, frame);
    if (query_.camera) check_size("camera", query_.camera->width, query_.camera->height, frame);
    tracking::validate_frame_size(frame.width, frame.height);
    cv::Mat gray;
    cv::cvtColor(cv::Mat(frame.bgr).reshape(3, frame.height), gray, cv::COLOR_BGR2GRAY);
    const View view(gray, mask);
    if (!plane_) plane_ = std::make_unique<PlaneTracker>(view, query_);
    const int level = view.level_within(query_.options.track_side);
    waiting_.push_back({frame.index, frame.time, view, {}, std::ldexp(1.0, level)});
    align(tracker_.push(reduced(view, level)));
  }

  std::vector<PlaneFrame> finish() {
    if (!plane_) return {};
    align(tracker_.finish());
    if (aligning_.valid()) aligning_.get();
    return plane_->frames();
  }

 private:
  /// Numbered in the order of reading, since the tracker only goes forwards.
  Frame reduced(const View& view, int level) {
    const cv::Mat& small = view.level(level);
    Frame frame{pushed_, static_cast<double>(pushed_), tracker_.allocator()(small.cols, small.rows), {}};
    ++pushed_;
    small.copyTo(mat_of(frame.image));
    if (!view.mask().empty()) {
      frame.mask = allocate_image(small.cols, small.rows);
      cv::resize(mat_of(view.mask()), mat_of(frame.mask), small.size(), 0, 0, cv::INTER_NEAREST);
    }
    return frame;
  }

  void align(std::vector<FrameTracks> tracked) {
    if (tracked.empty()) return;
    std::vector<Sight> run;
    for (FrameTracks& tracks : tracked) {
      run.push_back(std::move(waiting_.front()));
      run.back().tracks = std::move(tracks);
      waiting_.pop_front();
    }
    if (aligning_.valid()) aligning_.get();
    aligning_ = std::async(std::launch::async, [this, sights = std::move(run)] {
      for (const Sight& sight : sights) plane_->add(sight);
    });
  }

  const PlaneQuery& query_;
  tracking::Tracker tracker_;
  std::int64_t pushed_ = 0;
  std::deque<Sight> waiting_;  ///< For their tracks.
  std::unique_ptr<PlaneTracker> plane_;
  std::future<void> aligning_;  ///< Last, so that it ends before what it uses.
};

}  // namespace

void validate_corners(const Corners& corners) {
  Quad quad;
  for (int i = 0; i < 4; ++i) {
    quad[i] = {corners[i][0], corners[i][1]};
    if (!(length(quad[i]) < 1e6)) throw UsageError("the corners must be numbers of pixels under a million");
  }
  if (!is_convex(quad))
    throw UsageError("the corners are crossed, in line or bent inwards; give them in order around the plane");
  if (std::abs(signed_area(quad)) < 64) throw UsageError("the corners must enclose at least 8x8 pixels");
}

std::vector<PlaneFrame> track_plane(const PlaneQuery& query, const FrameReader& read,
                                    const std::shared_ptr<tracking::TrackerDevice>& device) {
  validate_corners(query.corners);
  std::int64_t count = 0;
  bool is_stopped = false;
  const auto follow = [&](std::int64_t end) {
    Pass pass(query, device);
    read(query.frame, end, [&](const video::ColourFrame& frame) {
      if (!pass.has_started() && frame.index != query.frame) return false;
      pass.push(frame);
      if (count == 0 || frame.index != query.frame) ++count;
      is_stopped = query.progress && !query.progress(count);
      return !is_stopped;
    });
    return pass.finish();
  };

  std::vector<PlaneFrame> frames = follow(std::numeric_limits<std::int64_t>::max());
  if (frames.empty()) throw UsageError(fmt::format("the clip has no frame {}", query.frame));
  if (query.frame == 0 || is_stopped) return frames;
  const std::vector<PlaneFrame> earlier = follow(0);
  if (!earlier.empty()) frames.insert(frames.begin(), earlier.rbegin(), earlier.rend() - 1);
  return frames;
}

}  // namespace lktrack::planar
