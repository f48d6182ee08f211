// report.html with its scripts, the job's data and the footage inside it.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "core/text.hpp"
#include "export/exporter.hpp"
#include "export/level.hpp"
#include "export/page.hpp"
#include "export/report/advice.hpp"
#include "export/report/cameras.hpp"
#include "export/report/held_tracks.hpp"
#include "export/report/reduced_video.hpp"
#include "io/json.hpp"
#include "io/output_file.hpp"

namespace lktrack::exports {
namespace {

constexpr std::string_view report_page =
#include "report.html.inc"
    ;
// Each script uses those before it, so they must not be sorted.
// clang-format off
constexpr std::string_view report_script =
#include "summary.js.inc"
#include "scene_view.js.inc"
#include "tracks.js.inc"
#include "lens.js.inc"
#include "player.js.inc"
#include "timeline.js.inc"
#include "marks.js.inc"
#include "picks.js.inc"
#include "track_table.js.inc"
#include "report.js.inc"
    ;
// clang-format on

// These keep the page under 15 MB for any clip. The tracks get the room that the rest leaves.
constexpr std::size_t most_report_points = 30'000, most_report_frames = 4'000;
constexpr std::size_t most_report_bytes = 14'800'000, most_video_bytes = 5'500'000,
                      least_track_bytes = 500'000;

Placement place_segment(const Scene& scene) {
  if (scene.poses().empty()) return {};
  const Levelling levelling = level_scene(scene);
  return {levelling.upright_from_world, typical_depth(scene), levelling.found_floor};
}

/// A segment's path and points for the 3D view, and its floor. `whole` has the points' colours.
io::Json view_json(const Scene& whole, const Scene& scene, const Placement& placement) {
  io::Json path = io::Json::array(), points = io::Json::array();
  const auto append = [](io::Json& row, const Vec3d& vector) {
    for (const double value : vector.values) row.push_back(round_to_thousandths(value));
  };
  for (std::size_t i = 0; i < scene.poses().size();
       i += 1 + whole.solution.frames.size() / most_report_frames) {
    const SE3d pose = placement.place(scene.poses()[i]->world_from_camera);
    io::Json& row = path.emplace_back();
    append(row, pose.translation);
    append(row, rotate_unit(pose.rotation, {1, 0, 0}));
    append(row, rotate_unit(pose.rotation, {0, 0, 1}));
  }
  for (std::size_t i = 0; i < scene.points().size();
       i += 1 + whole.solution.landmarks.size() / most_report_points) {
    const std::size_t point = scene.points()[i];
    io::Json& row = points.emplace_back();
    append(row, placement.place(whole.solution.landmarks[point].position));
    row.push_back(fmt::format("#{:02x}", fmt::join(whole.colour(point), "")));
  }
  return {{"path", path}, {"points", points}, {"depth", placement.depth}, {"has_floor", placement.has_floor}};
}

class ReportExporter final : public Exporter {
 public:
  explicit ReportExporter(const std::filesystem::path& path) : Exporter(path), file_(path) {}

  void begin(const Scene& scene) override {
    const std::vector<FramePose>& frames = scene.solution.frames;
    stride_ = std::max<std::size_t>((frames.size() + most_report_frames - 1) / most_report_frames, 1);
    const double seconds = frames.empty() ? 0 : frames.back().time - frames.front().time;
    shown_fps_ = (seconds > 0 ? (frames.size() - 1) / seconds : 30) / stride_;
    tracks_ = std::make_unique<HeldTracks>(scene.solution);
  }

  void add(const Scene& scene, const FrameTracks& tracks, const cv::Mat& picture) override {
    const bool is_shown = track_counts_.size() % stride_ == 0;
    track_counts_[tracks.frame] = tracks.observations.size();
    tracks_->add(tracks, is_shown);
    if (!is_shown) return;
    if (shown_.empty() && !picture.empty()) {
      const std::size_t pictures = 1 + scene.solution.frames.size() / stride_;
      video_ = std::make_unique<ReducedVideo>(file_, scene.clip, pictures, shown_fps_, most_video_bytes);
    }
    shown_.emplace_back(tracks.frame, tracks.time);
    if (video_) video_->add(picture);
  }

  void finish(const Scene& scene) override {
    io::Json data = data_json(scene);
    std::vector<Placement> placements;
    for (io::Json& segment : data["segments"]) {
      const int index = static_cast<int>(placements.size());
      const Scene part({scene.name, scene.clip, scene.solution, index, scene.warnings});
      segment.update(view_json(scene, part, placements.emplace_back(place_segment(part))));
      segment["is_metric"] = scene.solution.segments[index].is_metric;
    }
    data["footage"] = footage_json(scene, placements);
    data["tracks"] = tracks_json(scene, placements, format_page(report_page, report_script, data).size());
    file_.write(format_page(report_page, report_script, data));
    file_.commit();
  }

 private:
  io::Json footage_json(const Scene& scene, std::span<const Placement> placements) {
    io::Json frames = io::Json::array(), video;
    for (const auto& [frame, time] : shown_) {
      io::Json& row = frames.emplace_back(io::Json{frame, round_to_thousandths(time), track_counts_[frame]});
      const FramePose* pose = scene.row(frame);
      if (pose == nullptr || !pose->solved) continue;
      row.insert(row.end(), {pose->segment, name_of(motion_names, pose->motion),
                             round_to_thousandths(pose->rmse), camera_numbers(scene, *pose, placements)});
    }
    if (video_) {
      video = {{"rate", video_->rate()},
               {"width", video_->size().width},
               {"height", video_->size().height},
               {"mp4", to_base64(video_->finish())}};
      video_.reset();
    }
    return {{"stride", stride_}, {"fps", shown_fps_}, {"frames", frames}, {"video", video}};
  }

  io::Json tracks_json(const Scene& scene, std::span<const Placement> placements, std::size_t other_bytes) {
    const std::size_t room =
        (most_report_bytes - std::min(other_bytes, most_report_bytes)) / 4 * 3;  // Base64.
    const PackedTracks packed = tracks_->pack(scene, placements, std::max(room, least_track_bytes));
    return {{"total", tracks_->total()},
            {"count", packed.count},
            {"steps", packed.steps},
            {"roles", track_role_names},
            {"measured", !scene.solution.residuals.empty()},
            {"packed", to_base64(packed.bytes)}};
  }

  /// Rows of frame, tracks, inliers and error. Where a row stands for several frames, it is the worst of
  /// them.
  io::Json series_json(const std::vector<FramePose>& frames) {
    io::Json rows = io::Json::array();
    const std::size_t step = 1 + frames.size() / most_report_frames;
    for (std::size_t start = 0; start < frames.size(); start += step) {
      const auto bin = std::span(frames).subspan(start, std::min(step, frames.size() - start));
      const FramePose& worst = *std::ranges::max_element(
          bin, {}, [](const FramePose& pose) { return pose.solved ? pose.rmse : INFINITY; });
      rows.push_back({worst.frame, track_counts_[worst.frame],
                      worst.solved ? io::Json(worst.inliers) : io::Json(),
                      worst.solved ? io::Json(round_to_thousandths(worst.rmse)) : io::Json()});
    }
    return rows;
  }

  io::Json data_json(const Scene& scene) {
    const Solution& solution = scene.solution;
    double mean_tracks = 0;
    for (const auto& [frame, count] : track_counts_)
      mean_tracks += static_cast<double>(count) / track_counts_.size();
    io::Json data = io::solution_json(solution);
    data.update({{"name", scene.name},
                 {"width", scene.clip.width},
                 {"height", scene.clip.height},
                 {"pixel_aspect", scene.clip.pixel_aspect},
                 {"rotation", scene.clip.rotation},
                 {"frames", solution.frames.size()},
                 {"points", solution.landmarks.size()},
                 {"mean_tracks", std::round(mean_tracks)},
                 {"shown", scene.segment.value_or(0)},
                 {"series", series_json(solution.frames)},
                 {"warnings", other_warnings(scene)},
                 {"advice", advise(scene, mean_tracks)}});
    return data;
  }

  io::OutputFile file_;
  std::map<std::int64_t, std::size_t> track_counts_;
  std::size_t stride_ = 1;  ///< The page shows one frame in this many.
  double shown_fps_ = 0;
  std::vector<std::pair<std::int64_t, double>> shown_;  ///< Their numbers and times.
  std::unique_ptr<HeldTracks> tracks_;
  std::unique_ptr<ReducedVideo> video_;
};

}  // namespace

std::unique_ptr<Exporter> make_report_exporter(const std::filesystem::path& file) {
  return std::make_unique<ReportExporter>(file);
}

}  // namespace lktrack::exports
