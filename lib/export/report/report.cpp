// report.html with report.js and the job's data inside it.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "export/exporter.hpp"
#include "export/level.hpp"
#include "export/page.hpp"
#include "io/json.hpp"
#include "io/output_file.hpp"

namespace lktrack::exports {
namespace {

constexpr std::string_view report_page =
#include "report.html.inc"
    ;
constexpr std::string_view report_script =
#include "report.js.inc"
    ;

// These keep the page to a few megabytes for any clip.
constexpr std::size_t most_report_points = 30'000, most_report_frames = 4'000;

/// A segment's path and points, upright and in units of its typical depth.
io::Json view_json(const Scene& whole, int segment) {
  const Scene scene({whole.name, whole.clip, whole.solution, segment, whole.warnings});
  io::Json path = io::Json::array(), points = io::Json::array();
  if (scene.poses().empty()) return {{"path", path}, {"points", points}};
  const SE3d upright_from_world = level_scene(scene).upright_from_world;
  const double depth = typical_depth(scene);
  const auto append = [](io::Json& row, const Vec3d& vector) {
    for (const double value : vector.values) row.push_back(round_to_thousandths(value));
  };
  for (std::size_t i = 0; i < scene.poses().size();
       i += 1 + whole.solution.frames.size() / most_report_frames) {
    const SE3d pose = upright_from_world * scene.poses()[i]->world_from_camera;
    io::Json& row = path.emplace_back();
    append(row, pose.translation / depth);
    append(row, rotate_unit(pose.rotation, {1, 0, 0}));
    append(row, rotate_unit(pose.rotation, {0, 0, 1}));
  }
  for (std::size_t i = 0; i < scene.points().size();
       i += 1 + whole.solution.landmarks.size() / most_report_points) {
    const std::size_t point = scene.points()[i];
    io::Json& row = points.emplace_back();
    append(row, upright_from_world * whole.solution.landmarks[point].position / depth);
    row.push_back(fmt::format("#{:02x}", fmt::join(whole.colour(point), "")));
  }
  return {{"path", path}, {"points", points}};
}

std::vector<std::string> advise(const Scene& scene, double mean_tracks) {
  std::vector<std::string> advice;
  const auto advise_if = [&](bool applies, const char* text) {
    if (applies) advice.emplace_back(text);
  };
  advise_if(mean_tracks < 100,
            "Few points were tracked. If you chose them, give more or use --add-points. Otherwise raise "
            "--max-features, check the mask, or give the scene more light or texture.");
  advise_if(
      !scene.solution.losses.empty(),
      "Some frames are lost. Watch them with --overlay. Blur and fast turns call for a shorter shutter and "
      "slower motion; things that cover the picture call for --mask.");
  advise_if(
      scene.solution.segments.size() > 1,
      "The segments share no coordinates or scale. Export one with --segment. If the clip has no cuts, film "
      "the break again more slowly, or return to a place seen before.");
  if (!scene.segment) return advice;
  const Segment& segment = scene.solution.segments[*scene.segment];
  // Where the verdict names a cause, a guess beside it would mislead.
  if (!segment.reasons.empty()) return advice;
  advise_if(
      segment.motion != Motion::free,
      "The camera does not travel, so its turning is solved but the scene has no depth. For 3D points, film "
      "while moving sideways, or add --turntable if it is the object that turns.");
  advise_if(segment.motion == Motion::free && segment.median_parallax_deg < 2,
            "The parallax is weak, so depths and the shape of the path are uncertain. Let the camera travel, "
            "or the object turn, further.");
  const CameraEstimate& calibration = segment.calibration;
  advise_if(
      calibration.focal == Provenance::assumed || calibration.focal_sigma > 0.02 * calibration.camera.fx,
      "This motion does not show the focal length well. Give it with --camera, --fov or --focal-mm.");
  advise_if(segment.rmse > 1,
            "The reprojection error is high. Blur, noise and things that move raise it; --residuals shows "
            "which tracks fit worst.");
  return advice;
}

/// The verdict's reasons have a table of their own.
std::vector<std::string> other_warnings(const Scene& scene) {
  std::vector<std::string> warnings = scene.warnings;
  for (const Reason& reason : scene.solution.reasons) std::erase(warnings, describe(reason));
  return warnings;
}

class ReportExporter final : public Exporter {
 public:
  explicit ReportExporter(const std::filesystem::path& path) : Exporter(path), file_(path) {}

  void add(const Scene&, const FrameTracks& tracks, const cv::Mat&) override {
    track_counts_[tracks.frame] = tracks.observations.size();
  }

  void finish(const Scene& scene) override {
    file_.write(format_page(report_page, report_script, data_json(scene)));
    file_.commit();
  }

 private:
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
    for (io::Json& segment : data["segments"]) segment.update(view_json(scene, segment["segment"]));
    data.update({{"name", scene.name},
                 {"width", scene.clip.width},
                 {"height", scene.clip.height},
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
};

}  // namespace

std::unique_ptr<Exporter> make_report_exporter(const std::filesystem::path& file) {
  return std::make_unique<ReportExporter>(file);
}

}  // namespace lktrack::exports
