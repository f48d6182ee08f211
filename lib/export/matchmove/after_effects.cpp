// after_effects.jsx with its data filled in. After Effects has lktrack's camera axes, with y down and z
// forward. Its lengths are pixel heights, except that x is given in pixel widths.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "export/matchmove/matchmove.hpp"
#include "export/matchmove/script_text.hpp"
#include "io/axes.hpp"

namespace lktrack::exports {
namespace {

constexpr std::string_view after_effects_script =
#include "matchmove/after_effects.jsx.inc"
    ;

/// The world in a composition: upright, with its origin in the middle, and so large that a layer at the
/// typical depth appears at its own size.
struct CompositionSpace {
  explicit CompositionSpace(const Matchmove& move)
      : rotation(io::flip_y_and_z.rotation * move.y_up_from_world()),
        pixels_per_unit(move.plate.camera.fy / move.depth),
        pixel_aspect(move.pixel_aspect()),
        middle{move.plate.camera.width / 2.0, move.plate.camera.height / 2.0, 0} {}

  Vec3d position(const Vec3d& in_world) const {
    const Vec3d scaled = pixels_per_unit * rotate_unit(rotation, in_world);
    return middle + Vec3d{scaled[0] / pixel_aspect, scaled[1], scaled[2]};
  }

  /// The angles of R = Rx·Ry·Rz, from 0° to 360°.
  Vec3d orientation(const SE3d& world_from_camera) const {
    const Quaterniond q = rotation * (world_from_camera * io::flip_y_and_z).rotation;
    // Half a turn about (1, 1, 0) swaps x with y and reverses z, which makes the order Ry·Rx·Rz.
    const Vec3d swapped = io::zxy_degrees(to_matrix3(Quaterniond{q.w, q.y, q.x, -q.z}));
    Vec3d angles{swapped[1], swapped[0], -swapped[2]};
    for (double& angle : angles.values) angle = std::fmod(angle + 360, 360);
    return angles;
  }

  Quaterniond rotation;
  double pixels_per_unit, pixel_aspect;
  Vec3d middle;
};

/// Each point is a layer, and thousands of layers would stall the program. These are spread evenly over the
/// track ids, and so over the shot, and each has the widest parallax among its neighbours.
std::vector<Matchmove::Point> points_for_nulls(std::vector<Matchmove::Point> points) {
  const std::ptrdiff_t all = std::ssize(points), count = std::min<std::ptrdiff_t>(all, 200);
  std::ranges::sort(points, {}, &Matchmove::Point::track);
  std::vector<Matchmove::Point> chosen;
  chosen.reserve(count);
  for (std::ptrdiff_t i = 0; i < count; ++i) {
    chosen.push_back(*std::ranges::max_element(points.begin() + i * all / count,
                                               points.begin() + (i + 1) * all / count, {},
                                               &Matchmove::Point::parallax_deg));
  }
  return chosen;
}

class AfterEffectsExporter final : public MatchmoveExporter {
 public:
  using MatchmoveExporter::MatchmoveExporter;

  bool looks_at_pictures() const override { return false; }

 private:
  std::string_view format_obstacle(const Matchmove& move) const override {
    const auto seconds = [&](std::int64_t frames) { return static_cast<double>(frames) / move.fps; };
    if (move.fps < 1 || move.fps > 999)
      return "After Effects takes from 1 to 999 frames/s; give another rate with --fps";
    if (seconds(move.last_tracked_frame - move.first_tracked_frame + 1) > 10'800)
      return "a composition lasts three hours at most; track a part with --start and --end";
    if (seconds(move.first_tracked_frame) > 86'339)
      return "a composition must start within 24 hours of frame 0; lower --first-frame";
    return {};
  }

  std::vector<std::string> format_caveats(const Matchmove& move) const override {
    if (move.fps <= 99) return {};
    return {
        "older versions of After Effects take at most 99 frames/s; for those, give a lower rate with --fps"};
  }

  std::string format(const Matchmove& move) const override {
    const CompositionSpace space(move);
    std::vector<std::string> keys, points;
    keys.reserve(move.keys.size());
    for (const auto& [frame, pose, focal] : move.keys) {
      keys.push_back(fmt::format("\n[{}, {:.4f}, {:.6f}, {:.4f}]", frame,
                                 fmt::join(space.position(pose.translation).values, ", "),
                                 fmt::join(space.orientation(pose).values, ", "), move.plate.at(focal).fy));
    }
    for (const Matchmove::Point& point : points_for_nulls(move.points))
      points.push_back(
          fmt::format("\n[{}, {:.4f}]", point.track, fmt::join(space.position(point.position).values, ", ")));
    const std::string data = fmt::format(
        "{{name: {}, width: {}, height: {}, pixelAspect: {:.9g}, fps: {:.9g},\n"
        "firstFrame: {}, lastFrame: {}, pixelsPerUnit: {:.9g},\nkeys: [{}],\npoints: [{}]}}",
        javascript_string(move.name), move.plate.camera.width, move.plate.camera.height, move.pixel_aspect(),
        move.fps, move.first_tracked_frame, move.last_tracked_frame, space.pixels_per_unit,
        fmt::join(keys, ","), fmt::join(points, ","));
    std::string script(after_effects_script);
    return script.replace(script.find("= {}") + 2, 2, data);
  }
};

}  // namespace

std::unique_ptr<Exporter> make_after_effects_exporter(const std::filesystem::path& script, bool overscan) {
  return std::make_unique<AfterEffectsExporter>(script, overscan);
}

}  // namespace lktrack::exports
