#include "export/plate.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "camera/projection.hpp"
#include "io/axes.hpp"

namespace lktrack::exports {
namespace {

/// A pinhole's picture grows without end towards 180°. An action camera's needs about twice the size.
constexpr int largest_plate_growth = 3;
constexpr int longest_plate_side = 16'384;

/// The lens at its median, shortest and longest focal lengths.
std::array<Camera, 3> extreme_lenses(const Solution& solution, int segment) {
  const Camera& median = solution.segments.at(segment).calibration.camera;
  std::array lenses{median, median, median};
  for (const FramePose& pose : solution.frames) {
    if (!pose.solved || pose.segment != segment) continue;
    if (pose.focal < lenses[1].fx) lenses[1] = io::camera_at(solution, pose);
    if (pose.focal > lenses[2].fx) lenses[2] = io::camera_at(solution, pose);
  }
  return lenses;
}

/// A place in the footage and in the plate, each measured from the middle of the picture.
struct PlateSample {
  Vec2d filmed;
  std::optional<Vec2d> straightened;  ///< Nothing where the lens model has no ray.
};

/// A grid that reaches the outer edges of the outermost pixels.
std::vector<PlateSample> sample_plate(const Camera& lens) {
  constexpr int steps = 64;
  const Vec2d middle{(lens.width - 1) / 2.0, (lens.height - 1) / 2.0};
  std::vector<PlateSample> samples;
  for (int row = 0; row <= steps; ++row) {
    for (int column = 0; column <= steps; ++column) {
      const Vec2d filmed{lens.width * (1.0 * column / steps - 0.5), lens.height * (1.0 * row / steps - 0.5)};
      samples.push_back({filmed, {}});
      if (Vec3d ray; unproject(lens, middle + filmed, ray))
        samples.back().straightened = Vec2d{lens.fx * ray[0], lens.fy * ray[1]};
    }
  }
  return samples;
}

constexpr double plate_slack = 1e-3;  // Pixels. Rounding alone must not add a row.

int grown_side(int side, double reach) {
  const int most = std::max(std::min(largest_plate_growth * side, longest_plate_side) - side, 0) / 2;
  return side +
         2 * static_cast<int>(std::clamp(std::ceil(reach - side / 2.0 - plate_slack), 0.0, 1.0 * most));
}

/// The farthest that a pixel lies in the plate of `lens` from where `other` puts it, or without one the
/// footage.
double largest_shift(const Camera& lens, const std::optional<Camera>& other = {}) {
  const std::vector<PlateSample> samples = sample_plate(lens), others = sample_plate(other.value_or(lens));
  double largest = 0;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const std::optional<Vec2d> here = samples[i].straightened;
    const std::optional<Vec2d> there = other ? others[i].straightened : samples[i].filmed;
    // A fisheye's rim goes off to infinity, far outside the plate.
    if (here && there && std::abs((*here)[0]) <= lens.width && std::abs((*here)[1]) <= lens.height)
      largest = std::max(largest, norm(*here - *there));
  }
  return largest;
}

}  // namespace

Plate plate_of(const Solution& solution, int segment, bool overscan) {
  const Camera& lens = solution.segments.at(segment).calibration.camera;
  std::vector<std::vector<PlateSample>> grids;
  if (overscan)
    std::ranges::transform(extreme_lenses(solution, segment), std::back_inserter(grids), sample_plate);
  Vec2d reach;
  for (const std::vector<PlateSample>& grid : grids) {
    for (const PlateSample& sample : grid) {
      const Vec2d place = sample.straightened.value_or(Vec2d{});
      reach = {std::max(reach[0], std::abs(place[0])), std::max(reach[1], std::abs(place[1]))};
    }
  }
  const int width = grown_side(lens.width, reach[0]), height = grown_side(lens.height, reach[1]);
  Plate plate{centred_camera(width, height, lens.fx, lens.fy / lens.fx), 36.0 * width / lens.width};
  for (const std::vector<PlateSample>& grid : grids) {
    const auto kept = std::ranges::count_if(grid, [&](const PlateSample& sample) {
      const Vec2d place = sample.straightened.value_or(Vec2d{INFINITY, INFINITY});
      return std::abs(place[0]) <= width / 2.0 + plate_slack &&
             std::abs(place[1]) <= height / 2.0 + plate_slack;
    });
    plate.share_kept =
        std::min(plate.share_kept, static_cast<double>(kept) / static_cast<double>(grid.size()));
  }
  return plate;
}

std::vector<std::string> plate_warnings(const Solution& solution, int segment, const ExportOptions& options) {
  using enum ExportKind;
  if (is_spherical(solution.segments.at(segment).calibration.camera)) return {};
  const bool has_matchmove = options.has(usd) || options.has(gltf) || options.has(ae) || options.has(nuke);
  const bool has_plates = options.has(blender) || options.has(stmap);
  std::vector<std::string> warnings;
  const Plate plate = plate_of(solution, segment, options.overscan);
  const auto [lens, widest, longest] = extreme_lenses(solution, segment);
  if (options.overscan && !has_matchmove && !has_plates &&
      (options.has(colmap) || options.has(nerfstudio) || options.has(masks))) {
    warnings.emplace_back(
        "--overscan leaves the images of colmap and nerfstudio as they are, and their masks too, because "
        "splatting would model a black border as part of the scene");
  } else if (plate.share_kept < 1) {
    warnings.push_back(
        fmt::format("--overscan keeps only about {:.0f}% of the picture, in a plate of {}x{}: the rest is "
                    "too far from the lens's axis for a flat picture, or beyond what its calibration covers",
                    std::floor(100 * plate.share_kept), plate.camera.width, plate.camera.height));
  }
  if (!has_matchmove) return warnings;

  constexpr double visible_shift = 0.25;  // Pixels: about the error of a good solve.
  const double from_footage = std::max(largest_shift(widest), largest_shift(longest));
  const bool has_grown = plate.camera.width != lens.width || plate.camera.height != lens.height;
  const double off_centre = std::hypot(lens.cx - (lens.width - 1) / 2.0, lens.cy - (lens.height - 1) / 2.0);
  const bool blender_differs = options.has(blender) && !options.overscan && off_centre > visible_shift;
  if (!options.has(stmap) && (!options.has(blender) || blender_differs) &&
      (from_footage > visible_shift || has_grown)) {
    warnings.push_back(
        fmt::format("the exported camera fits an undistorted and centred plate of {}x{}, whose pixels lie up "
                    "to {:.1f} px from the footage's; add --export stmap=DIR for the maps that make it",
                    plate.camera.width, plate.camera.height, from_footage));
  }
  if (blender_differs) {
    warnings.push_back(
        fmt::format("Blender's frames keep the principal point {:.1f} px off centre, so they fit only "
                    "Blender's camera; with --overscan all exports share one plate",
                    off_centre));
  }
  const double from_maps = std::max(largest_shift(widest, lens), largest_shift(longest, lens));
  if (options.has(stmap) && from_maps > visible_shift) {
    warnings.push_back(fmt::format(
        "the lens zooms and the ST maps are for its median focal length, so their plate misses the exported "
        "camera by up to {:.1f} px; the frames of --export blender with --overscan follow the zoom",
        from_maps));
  }
  return warnings;
}

}  // namespace lktrack::exports
