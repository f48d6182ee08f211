#include "export/level.hpp"

#include "world/floor.hpp"

namespace lktrack::exports {

double typical_depth(const Scene& scene) {
  return scene.segment ? world::SegmentGeometry(scene.solution, *scene.segment).typical_depth : 1;
}

Levelling level_scene(const Scene& scene) {
  const int segment = scene.segment.value_or(0);
  if (const std::optional<World>& chosen = scene.solution.segments.at(segment).world)
    return {{world::z_up_from(chosen->up), {}}, chosen->has_ground};
  const world::SegmentGeometry geometry(scene.solution, segment);
  const std::optional<world::Floor> floor = world::find_floor(geometry);
  return {world::upright_from_world(geometry, floor), floor.has_value()};
}

}  // namespace lktrack::exports
