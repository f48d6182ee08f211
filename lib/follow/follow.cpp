#include "follow/follow.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <set>

#include "core/errors.hpp"
#include "follow/join.hpp"
#include "follow/sweep.hpp"
#include "video/source.hpp"

namespace lktrack::follow {
namespace {

std::vector<Query> with_sorted_keys(std::vector<Query> queries) {
  for (Query& query : queries) {
    if (query.keys.empty()) throw UsageError("a point to follow needs a position in at least one frame");
    std::ranges::sort(query.keys, {}, &Key::frame);
    if (const auto twin = std::ranges::adjacent_find(query.keys, {}, &Key::frame); twin != query.keys.end())
      throw UsageError(fmt::format("a point has two keys in frame {}; keep one", twin->frame));
  }
  return queries;
}

/// The two sweeps over one clip.
class Job {
 public:
  Job(const std::vector<Query>& queries, const std::shared_ptr<tracking::TrackerDevice>& device,
      const FrameReader& read, const Progress& progress, const Options& options)
      : queries_(with_sorted_keys(queries)),
        device_(device),
        read_(read),
        progress_(progress),
        options_(options) {
    for (const Query& query : queries_)
      for (const Key& key : query.keys) unseen_keys_.insert(key.frame);
  }

  Result run() {
    const std::int64_t first = queries_.empty() ? 0 : *unseen_keys_.begin();
    const std::int64_t last = queries_.empty() ? 0 : *unseen_keys_.rbegin();
    const FollowedFrames forwards = sweep(first, std::numeric_limits<std::int64_t>::max());
    if (!stopped_ && !unseen_keys_.empty()) refuse_key_frame();
    const FollowedFrames backwards = stopped_ || last == 0 ? FollowedFrames() : sweep(last, 0);
    return {join(forwards, backwards, queries_, size_, options_), stopped_};
  }

 private:
  [[noreturn]] void refuse_key_frame() const {
    throw InputError(
        fmt::format("a point is given in frame {}, which the clip does not have", *unseen_keys_.begin()));
  }

  /// Chooses the working size, and brings the keys to it.
  void measure(const video::ColourFrame& frame) {
    width_ = frame.width, height_ = frame.height;
    while ((std::int64_t{width_} * height_ >> 2 * size_.halvings) > options_.max_pixels) ++size_.halvings;
    size_.diagonal = length(Vec2(width_, height_)) / size_.scale();
    for (Query& query : queries_) {
      for (Key& key : query.keys) {
        if (!(key.x >= -0.5F && key.y >= -0.5F && key.x <= width_ - 0.5F && key.y <= height_ - 0.5F))
          throw InputError(fmt::format("the point ({}, {}) in frame {} is outside the {}x{} picture", key.x,
                                       key.y, key.frame, width_, height_));
        key.x /= size_.scale(), key.y /= size_.scale();
      }
    }
  }

  Pyramid pyramid_of(const video::ColourFrame& frame) const {
    if (frame.width != width_ || frame.height != height_)
      throw InputError(fmt::format("frame {} is {}x{}, but the clip is {}x{}", frame.index, frame.width,
                                   frame.height, width_, height_));
    return {cv::Mat(height_, width_, CV_8UC3, const_cast<std::uint8_t*>(frame.bgr.data())), size_.halvings};
  }

  FollowedFrames sweep(std::int64_t from, std::int64_t to) {
    std::unique_ptr<Sweep> points;
    TrackedFrames frames(device_, options_, [&](const TrackedFrame& frame) { points->advance(frame); });
    read_(from, to, [&](const video::ColourFrame& frame) {
      if (width_ == 0) measure(frame);
      if (!points) points = std::make_unique<Sweep>(queries_, options_);
      unseen_keys_.erase(frame.index);
      if (!unseen_keys_.empty() && *unseen_keys_.begin() < frame.index) refuse_key_frame();
      frames.push({frame.index, frame.time, pyramid_of(frame), {}});
      ++frames_read_;
      stopped_ = progress_ && !progress_(frames_read_);
      return !stopped_;
    });
    frames.finish();
    return points ? points->finish() : FollowedFrames();
  }

  std::vector<Query> queries_;
  const std::shared_ptr<tracking::TrackerDevice>& device_;
  const FrameReader& read_;
  const Progress& progress_;
  const Options& options_;
  std::set<std::int64_t> unseen_keys_;  ///< The frames with a key that have not been read yet.
  int width_ = 0, height_ = 0;
  WorkingSize size_;
  std::int64_t frames_read_ = 0;
  bool stopped_ = false;
};

}  // namespace

Result follow_points(const std::vector<Query>& queries,
                     const std::shared_ptr<tracking::TrackerDevice>& device, const FrameReader& read,
                     const Progress& progress, const Options& options) {
  return Job(queries, device, read, progress, options).run();
}

}  // namespace lktrack::follow
