#include "stabilize/transforms.hpp"

#include <fmt/format.h>

#include "core/text.hpp"

namespace lktrack::stabilize {

std::string format_transforms(const Shot& shot, std::size_t number) {
  const std::vector<Vec2d> ends = border_pixels(shot.lens, 2);
  std::string text;
  for (const FrameMotion& frame : shot.frames) {
    text += fmt::format("{},{:.6f},{},{},{:.5f}", frame.frame, frame.time, number,
                        name_of(basis_names, frame.basis), shot.crop_of(frame));
    const SourceView view(shot, frame);
    for (std::size_t side = 0; side < 4; ++side) {
      const Vec2d corner = view.pixel_of(shot.steady_ray(ends[2 * side], shot.kept));
      text += fmt::format(",{:.3f},{:.3f}", corner[0], corner[1]);
    }
    text += '\n';
  }
  return text;
}

}  // namespace lktrack::stabilize
