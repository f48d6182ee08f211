#include <fmt/format.h>

#include <deque>
#include <map>
#include <opencv2/imgproc.hpp>

#include "core/text.hpp"
#include "export/caption.hpp"
#include "export/exporter.hpp"
#include "export/mp4_writer.hpp"

namespace lktrack::exports {
namespace {

constexpr std::size_t trail_length = 10;
constexpr double oldest_age = 60;           // Frames, at the end of the colour ramp.
constexpr double largest_patch_error = 12;  // Gray levels, at its other end.
constexpr int fraction_bits = 4;

struct Trail {
  std::deque<cv::Point> positions;  ///< In sixteenths of a pixel.
  std::int64_t first_frame = 0;
};

/// From red for a doubtful track, through yellow, to cyan for a proven one.
cv::Scalar trust_colour(double trust) {
  const cv::Scalar red(60, 60, 255), yellow(40, 230, 255), cyan(255, 235, 40);
  const double t = 2 * std::clamp(trust, 0.0, 1.0);
  return t < 1 ? red + (yellow - red) * t : yellow + (cyan - yellow) * (t - 1);
}

std::string caption_of(const Scene& scene, const FrameTracks& tracks) {
  std::string text = fmt::format("frame {}   {} tracks", tracks.frame, tracks.observations.size());
  const FramePose* pose = scene.row(tracks.frame);
  if (pose == nullptr) return text;
  if (!pose->solved) return text + "   LOST";
  return text + fmt::format("   {}   {:.2f} px", name_of(motion_names, pose->motion), pose->rmse);
}

class OverlayExporter final : public Exporter {
 public:
  OverlayExporter(const std::filesystem::path& path, TrailColour colour)
      : Exporter(path), file_(path), colour_(colour) {}

  void begin(const Scene& scene) override {
    writer_ = std::make_unique<Mp4Writer>(file_, scene.clip);
    wraps_ = scene.segment && is_spherical(scene.camera());
  }

  void add(const Scene& scene, const FrameTracks& tracks, const cv::Mat& picture) override {
    picture.copyTo(canvas_);
    for (const Observation& seen : tracks.observations) draw_trail(seen, tracks.frame);
    draw_caption(canvas_, caption_of(scene, tracks));
    writer_->add(canvas_, tracks.time);
  }

  void finish(const Scene&) override {
    writer_->finish();
    file_.commit();
  }

 private:
  void draw_trail(const Observation& seen, std::int64_t frame) {
    Trail& trail = trails_[seen.track_id];
    if (trail.positions.empty()) trail.first_frame = frame;
    if (trail.positions.size() == trail_length) trail.positions.pop_front();
    const cv::Point position = cv::Point2f(seen.x, seen.y) * (1 << fraction_bits);
    if (wraps_ && !trail.positions.empty() &&
        std::abs(position.x - trail.positions.back().x) > canvas_.cols << (fraction_bits - 2))
      trail.positions.clear();
    trail.positions.push_back(position);
    // In a fast pan, whole trails would paint over the picture.
    const double longest = (1 << fraction_bits) * std::max(canvas_.rows, canvas_.cols) / 25.0;
    while (trail.positions.size() > 2 &&
           cv::norm(trail.positions.back() - trail.positions.front()) > longest) {
      trail.positions.pop_front();
    }
    const cv::Scalar colour =
        trust_colour(colour_ == TrailColour::age ? (frame - trail.first_frame) / oldest_age
                                                 : 1 - seen.error / largest_patch_error);
    const double size = std::max(1.0, std::max(canvas_.rows, canvas_.cols) / 1100.0);
    const std::vector<cv::Point> line(trail.positions.begin(), trail.positions.end());
    cv::polylines(canvas_, line, false, colour, static_cast<int>(size), cv::LINE_AA, fraction_bits);
    cv::circle(canvas_, line.back(), static_cast<int>(1.5 * size * (1 << fraction_bits)), colour, cv::FILLED,
               cv::LINE_AA, fraction_bits);
    if (seen.end != TrackEnd::none) trails_.erase(seen.track_id);
  }

  io::OutputFile file_;
  TrailColour colour_;
  bool wraps_ = false;  ///< Tracks leap over a seam and the poles.
  std::unique_ptr<Mp4Writer> writer_;
  std::map<std::int64_t, Trail> trails_;
  cv::Mat canvas_;
};

}  // namespace

std::unique_ptr<Exporter> make_overlay_exporter(const std::filesystem::path& file, TrailColour colour) {
  return std::make_unique<OverlayExporter>(file, colour);
}

}  // namespace lktrack::exports
