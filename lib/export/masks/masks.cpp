// For each image of a data set, a PNG file of the same size that is black where something moves.

#include <algorithm>
#include <deque>
#include <map>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "export/masks/movers.hpp"
#include "export/views.hpp"
#include "io/axes.hpp"
#include "math/statistics.hpp"

namespace lktrack::exports {
namespace {

Camera resized_camera(Camera camera, cv::Size size) {
  const double x = 1.0 * size.width / camera.width, y = 1.0 * size.height / camera.height;
  camera.width = size.width;
  camera.height = size.height;
  camera.fx *= x;
  camera.fy *= y;
  camera.cx = (camera.cx + 0.5) * x - 0.5;
  camera.cy = (camera.cy + 0.5) * y - 0.5;
  return camera;
}

cv::Size thumbnail_size(cv::Size frame) {
  const double scale = std::min(std::sqrt(320.0 * 180 / frame.area()), 1.0);
  return {static_cast<int>(std::ceil(scale * frame.width)),
          static_cast<int>(std::ceil(scale * frame.height))};
}

std::vector<JudgedTrack> judged_tracks(const Scene& scene, const FrameTracks& tracks, const Camera& lens,
                                       const Camera& thumbnail) {
  const std::vector<TrackResidual>& residuals = scene.solution.residuals;
  std::vector<JudgedTrack> judged;
  for (const Observation& seen : tracks.observations) {
    const auto residual = std::ranges::lower_bound(residuals, seen.track_id, {}, &TrackResidual::track_id);
    const std::optional<Vec2d> pixel = transfer_pixel(lens, thumbnail, {seen.x, seen.y});
    if (residual == residuals.end() || residual->track_id != seen.track_id || !pixel) continue;
    const double x = std::round((*pixel)[0]), y = std::round((*pixel)[1]);
    if (x >= 0 && y >= 0 && x < thumbnail.width && y < thumbnail.height)
      judged.push_back({{static_cast<int>(x), static_cast<int>(y)}, &*residual});
  }
  return judged;
}

/// Somewhat nearer than the nearest tracks of the scene, since not every surface has one.
double largest_inverse_depth(const std::vector<JudgedTrack>& tracks, const SE3d& world_from_camera) {
  const SE3d camera_from_world = inverse(world_from_camera);
  std::vector<double> inverse_depths;
  for (const auto& [pixel, track] : tracks) {
    const double depth = track->position ? (camera_from_world * *track->position)[2] : 0;
    if (depth > 0) inverse_depths.push_back(1 / depth);
  }
  return 1.5 * quantile(inverse_depths, 0.98);
}

class MaskExporter final : public Exporter {
 public:
  MaskExporter(const std::filesystem::path& folder, int most_views)
      : Exporter(folder), most_views_(most_views), earlier_(find_earlier_masks(folder)), folder_(folder) {}

  std::string_view obstacle(const Scene& scene) const override {
    if (!scene.lacks_lens().empty() || !scene.solution.residuals.empty()) return scene.lacks_lens();
    return "what moves is measured while solving, so ask for masks when the job starts";
  }

  void begin(const Scene& scene) override {
    chooser_ = {scene, most_views_};
    constexpr double reach_seconds = 0.13;  // A walker moves by a few pixels of a thumbnail.
    reach_ = std::clamp<std::int64_t>(std::llround(reach_seconds * scene.clip.fps), 2, 16);
  }

  void add(const Scene& scene, const FrameTracks& tracks, const cv::Mat& picture) override {
    if (scene.pose(tracks.frame) == nullptr) return;
    cv::Mat gray;
    cv::cvtColor(picture, gray, cv::COLOR_BGR2GRAY);
    cv::resize(gray, shrunk_[tracks.frame], thumbnail_size(picture.size()), 0, 0, cv::INTER_AREA);
    const ViewChooser::Step step = chooser_.add(picture);
    if (step.is_sharpest) sharpest_ = tracks;
    if (step.ends_stretch && !scene.pose(sharpest_.frame)->is_carried) waiting_.push_back(sharpest_);
    const bool is_last = tracks.frame == scene.poses().back()->frame;
    for (; !waiting_.empty() && (is_last || waiting_.front().frame + reach_ <= tracks.frame);
         waiting_.pop_front())
      write_mask(scene, waiting_.front());
    std::erase_if(shrunk_, [&](const auto& entry) {
      const auto needs_it = [&](const FrameTracks& view) {
        return std::abs(view.frame - entry.first) <= reach_;
      };
      return !needs_it(tracks) && !needs_it(sharpest_) && std::ranges::none_of(waiting_, needs_it);
    });
  }

  void finish(const Scene&) override {
    require_masks_to_fit(path(), frames_);
    folder_.commit();
    earlier_.remove();
  }

 private:
  Thumbnail thumbnail_of(const Scene& scene, std::int64_t frame) {
    const FramePose& pose = *scene.pose(frame);
    const cv::Mat& shrunk = shrunk_.at(frame);
    const Camera lens = io::camera_at(scene.solution, pose);
    Thumbnail thumbnail{{}, resized_camera(inscribed_pinhole(lens), shrunk.size()), pose.world_from_camera};
    undistorter_.resample(shrunk, resized_camera(lens, shrunk.size()), thumbnail.camera)
        .convertTo(thumbnail.gray, CV_32F);
    cv::GaussianBlur(thumbnail.gray, thumbnail.gray, {}, 0.8);
    return thumbnail;
  }

  /// The solved frames before or after one, nearest first.
  std::vector<Thumbnail> neighbours_of(const Scene& scene, std::int64_t frame, int direction) {
    std::vector<Thumbnail> neighbours;
    for (std::int64_t step = 1; step <= reach_ && shrunk_.contains(frame + direction * step); ++step)
      neighbours.push_back(thumbnail_of(scene, frame + direction * step));
    return neighbours;
  }

  void write_mask(const Scene& scene, const FrameTracks& tracks) {
    const Camera lens = io::camera_at(scene.solution, *scene.pose(tracks.frame));
    const Thumbnail view = thumbnail_of(scene, tracks.frame);
    const std::vector<JudgedTrack> judged = judged_tracks(scene, tracks, lens, view.camera);
    const Mismatch mismatch =
        sweep_planes(view, neighbours_of(scene, tracks.frame, -1), neighbours_of(scene, tracks.frame, 1),
                     largest_inverse_depth(judged, view.world_from_camera));
    cv::Mat movers;
    cv::resize(find_movers(mismatch, judged), movers, {lens.width, lens.height});
    std::vector<std::uint8_t> png;
    cv::imencode(".png", movers < 128, png);
    folder_.write(mask_name(tracks.frame), signed_mask({png.begin(), png.end()}));
    frames_.push_back(tracks.frame);
  }

  int most_views_;
  EarlierFiles earlier_;
  io::OutputFolder folder_;
  ViewChooser chooser_;
  std::int64_t reach_ = 0;  ///< How many frames on each side a view is compared with.
  std::map<std::int64_t, cv::Mat> shrunk_;
  FrameTracks sharpest_;
  std::deque<FrameTracks> waiting_;  ///< Chosen views whose later neighbours are still to come.
  Undistorter undistorter_;
  std::vector<std::int64_t> frames_;
};

}  // namespace

std::unique_ptr<Exporter> make_mask_exporter(const std::filesystem::path& folder, int most_views) {
  return std::make_unique<MaskExporter>(folder, most_views);
}

}  // namespace lktrack::exports
