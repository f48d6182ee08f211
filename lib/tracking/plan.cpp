#include "tracking/plan.hpp"

#include <algorithm>
#include <cmath>

namespace lktrack::tracking {
namespace {

constexpr int round_up(int value, int multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

/// The first level that passes, or the coarsest.
template <class Test>
int first_level(const Settings& settings, Test test) {
  return static_cast<int>(std::find_if(settings.levels, settings.levels + MAX_LEVELS - 1, test) -
                          settings.levels);
}

void shape_levels(Settings& settings, int width, int height, double scale) {
  double factor = 1;
  for (Level& level : settings.levels) {
    level.width = static_cast<int>((width - 1) * factor) + 1;
    level.height = static_cast<int>((height - 1) * factor) + 1;
    level.stride = round_up(level.width + 2 * settings.padding, 8);
    level.scale = static_cast<float>(factor);
    factor *= scale;
  }
}

void choose_levels(Settings& settings, int wanted, int features) {
  const auto smaller_than = [&](int side) {
    return first_level(settings,
                       [side](const Level& level) { return std::min(level.width, level.height) < side; });
  };
  settings.lk_levels = std::max(1, wanted > 0 ? std::min(wanted, smaller_than(4)) : smaller_than(20));
  // Samples much further apart than a level's pixels would alias.
  settings.patch_level =
      first_level(settings, [&](const Level& level) { return settings.spacing * level.scale <= 1.6F; });
  // Large frames are soft at the scale of a pixel, and slow to search, unless many corners are wanted.
  const int area = std::max(1000000, 200 * features);
  settings.corner_level =
      first_level(settings, [area](const Level& level) { return level.width * level.height <= area; });
  const float half = 0.51F * settings.levels[settings.corner_level].scale;
  settings.descriptor_level =
      first_level(settings, [half](const Level& level) { return level.scale <= half; });
  settings.thumbnail_level =
      first_level(settings, [](const Level& level) { return std::max(level.width, level.height) <= 64; });
}

void place_levels(Settings& settings) {
  for (int i = 0; i < levels_needed(settings); ++i) {
    Level& level = settings.levels[i];
    level.origin = settings.pyramid_size + settings.padding * (level.stride + 1);
    settings.pyramid_size += level.stride * (level.height + 2 * settings.padding);
  }
}

/// About three cells for each track, so that the textured parts of a picture can take more than their share.
void shape_grid(Settings& settings, int tracks) {
  const Level& level = settings.levels[settings.corner_level];
  const double apart = std::sqrt(static_cast<double>(level.width) * level.height / tracks);
  settings.cell = std::clamp(static_cast<int>(std::lround(apart / 1.8)), 4, 63);
  settings.columns = level.width / settings.cell + 1;
  settings.rows = level.height / settings.cell + 1;
  settings.crowd_radius = std::clamp(static_cast<int>(std::lround(1.7 * apart / settings.cell)), 2, 8);
}

}  // namespace

Settings plan_settings(const TrackerOptions& options, int width, int height) {
  Settings settings{};
  // Half a window with its rim and overhang, and a vector's overrun; also a tile of the corner search.
  settings.padding = std::max(round_up(options.window / 2 + 12, 8), MAX_TILE_HEIGHT + 8);
  settings.spacing = std::max(1.0F, std::sqrt(static_cast<float>(width) * static_cast<float>(height)) / 1100);
  shape_levels(settings, width, height, options.pyramid_scale);
  choose_levels(settings, options.levels, options.max_features);
  place_levels(settings);
  shape_grid(settings, options.max_features);
  settings.affine = options.motion_model == MotionModel::affine;
  settings.window = options.window;
  settings.max_iterations =
      options.termination == Termination::epsilon ? tracker_limits::max_iterations : options.max_iterations;
  settings.epsilon =
      options.termination == Termination::iterations ? -1 : static_cast<float>(options.epsilon);
  settings.min_eigenvalue = static_cast<float>(options.min_eigenvalue);
  settings.seeds = static_cast<int>(options.seeds.size());
  settings.max_features = options.detect_corners ? options.max_features : 0;
  const int spare = settings.affine ? settings.max_features / 2 : 0;  // For tracks that are missing.
  settings.slots = round_up(std::max(1, settings.seeds + settings.max_features + spare), NEIGHBOURS);
  settings.descriptors = options.descriptors;
  return settings;
}

std::array<int, 2> charts_size(int width, int height) {
  // The same is cut from each side, so that Yin's pixels are the frame's own.
  const auto cut = [](int pixels, int degrees, int core) {
    return pixels - 2 * (pixels * (degrees - core - 2 * CHART_MARGIN) / (2 * degrees));
  };
  return {cut(width, 360, 270), 2 * cut(height, 180, 90)};
}

int levels_needed(const Settings& settings) {
  return std::max({settings.lk_levels, settings.patch_level + 1, settings.descriptor_level + 1,
                   settings.thumbnail_level + 1});
}

int plan_run_length(const Settings& settings, bool gpu) {
  const std::size_t frame_bytes =
      static_cast<std::size_t>(settings.levels[0].width) * settings.levels[0].height +
      settings.slots * sizeof(Record);
  return std::clamp(static_cast<int>((std::size_t{48} << 20) / frame_bytes), 2, gpu ? 16 : 4);
}

}  // namespace lktrack::tracking
