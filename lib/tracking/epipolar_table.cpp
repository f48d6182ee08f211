#include "tracking/epipolar_table.hpp"

#include <algorithm>

#include "camera/bearing.hpp"
#include "tracking/options.hpp"

namespace lktrack::tracking {
namespace {

static_assert(tracks_per_swap_probe == SWAP_PROBE_PERIOD);

void sample_lines(const Camera& from, const Camera& to, const SE3d& to_from_other, EpipolarTable& table,
                  int half) {
  // The baseline over the nearest depth: about three baselines away, and farther for a long lens.
  const double parallax = 0.3 * std::min(1.0, from.width / from.fx);
  const Vec3d shift = parallax / 2 * normalized(to_from_other.translation);
  for (int row = 0; row <= EPIPOLAR_CELLS; ++row) {
    for (int column = 0; column <= EPIPOLAR_CELLS; ++column) {
      const Vec2d corner{1.0 * column * from.width / +EPIPOLAR_CELLS,
                         1.0 * row * from.height / +EPIPOLAR_CELLS};
      Vec3d bearing;
      const bool has_bearing = unproject_bearing(from, corner, bearing);
      for (int depth = 0; depth < 3; ++depth) {
        Vec2d pixel;
        const Vec3d seen = rotate_unit(to_from_other.rotation, bearing) + 1.0 * depth * shift;
        if (!has_bearing || !project_bearing(to, seen, pixel)) pixel = {-1e6, -1e6};
        table.nodes[half][row][column][depth] = {
            {static_cast<float>(pixel[0]), static_cast<float>(pixel[1])}};
      }
    }
  }
}

}  // namespace

std::unique_ptr<EpipolarTable> make_epipolar_table(const Camera& left, const RigCamera& right) {
  auto table = std::make_unique<EpipolarTable>();
  sample_lines(left, right.camera, right.cam_from_body, *table, 0);
  sample_lines(right.camera, left, inverse(right.cam_from_body), *table, 1);
  return table;
}

}  // namespace lktrack::tracking
