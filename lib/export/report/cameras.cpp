#include "export/report/cameras.hpp"

namespace lktrack::exports {

std::vector<double> camera_numbers(const Scene& scene, const FramePose& pose,
                                   std::span<const Placement> placements) {
  const Placement& placement = placements[pose.segment];
  const auto [q, t] = inverse(placement.place(pose.world_from_camera));
  std::vector<double> numbers = {pose.focal, q.w, q.x, q.y, q.z, t[0], t[1], t[2]};

  // As in the solver, a velocity is the difference between the neighbours in time.
  const auto neighbour = [&](int step) -> const FramePose& {
    const FramePose* other = scene.row(pose.frame + step);
    return other != nullptr && other->solved && other->segment == pose.segment ? *other : pose;
  };
  const FramePose &before = neighbour(-1), &after = neighbour(1);
  const double readout = scene.solution.segments[pose.segment].calibration.readout_seconds;
  if (const double seconds = after.time - before.time; readout != 0 && seconds > 1e-6) {
    const SE3d after_from_before =
        inverse(placement.place(after.world_from_camera)) * placement.place(before.world_from_camera);
    for (const double value : log(after_from_before).values) numbers.push_back(value * readout / seconds);
  }
  // Short as text, and still far below a pixel a thousand depths from the origin.
  for (double& value : numbers) value = std::round(value * 1e8) / 1e8;
  return numbers;
}

}  // namespace lktrack::exports
