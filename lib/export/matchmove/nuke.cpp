// A Nuke script, for its classic 3D system. A node takes its inputs from a stack, with input 0 on top.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "export/matchmove/matchmove.hpp"
#include "export/matchmove/script_text.hpp"
#include "io/axes.hpp"

namespace lktrack::exports {
namespace {

/// `knobs` are whole lines. The node stands at a column and a row of the node graph.
std::string nuke_node(std::string_view type, std::string_view name, int inputs, const std::string& knobs,
                      int column, int row) {
  return fmt::format("{} {{\n inputs {}\n{} name {}\n xpos {}\n ypos {}\n}}\n", type, inputs, knobs, name,
                     200 * column, 120 * row);
}

std::string nuke_camera_knobs(const Matchmove& move) {
  std::array<std::string, 7> curves;
  Vec3d previous;
  for (const auto& [frame, pose, focal] : move.keys) {
    Vec3d angles = io::zxy_degrees(to_matrix3(pose.rotation));
    // A jump from 180° to −180° would spin the camera between two frames.
    for (int axis = 0; axis < 3; ++axis)
      angles[axis] += 360 * std::round((previous[axis] - angles[axis]) / 360);
    previous = angles;
    const Vec3d& t = pose.translation;
    const std::array values{t[0], t[1], t[2], angles[0], angles[1], angles[2], move.millimetres(focal)};
    for (std::size_t i = 0; i < curves.size(); ++i) curves[i] += fmt::format(" x{} {:.9g}", frame, values[i]);
  }
  for (std::string& curve : curves) curve = fmt::format("{{curve L{}}}", curve);
  return fmt::format(
      " rot_order ZXY\n translate {{{} {} {}}}\n rotate {{{} {} {}}}\n focal {}\n haperture {:.9g}\n "
      "vaperture {:.9g}\n"
      " near {:.6g}\n far {:.6g}\n label {}\n",
      curves[0], curves[1], curves[2], curves[3], curves[4], curves[5],
      move.zooms() ? "{" + curves[6] + "}" : fmt::format("{:.9g}", move.millimetres(move.keys[0].focal)),
      move.plate.film_width, move.film_height(), move.near_plane(), move.far_plane(), nuke_label(move.name));
}

/// Each knob holds the number of points, and then three values for each.
std::string nuke_cloud_knobs(const Matchmove& move) {
  std::string positions, normals, colours;
  for (const Matchmove::Point& point : move.points) {
    positions += fmt::format("{:.9g} ", fmt::join(point.position.values, " "));
    normals += fmt::format("{:.4f} ", fmt::join(point.normal.values, " "));
    colours += fmt::format("{:.4f} ", fmt::join(point.colour.values, " "));
  }
  return fmt::format(
      " serializePoints \"{0} {1}\"\n serializeNormals \"{0} {2}\"\n serializeColors \"{0} {3}\"\n",
      move.points.size(), positions, normals, colours);
}

class NukeExporter final : public MatchmoveExporter {
 public:
  using MatchmoveExporter::MatchmoveExporter;

 private:
  std::string_view format_obstacle(const Matchmove& move) const override {
    return move.keys.back().frame <= INT32_MAX
               ? ""
               : "Nuke's frame numbers end at 2147483647; lower --first-frame";
  }

  std::string format(const Matchmove& move) const override {
    std::string text = fmt::format(
        "Root {{\n inputs 0\n frame {0}\n first_frame {0}\n last_frame {1}\n lock_range true\n fps {2:.9g}\n"
        " format \"{3} {4} 0 0 {3} {4} {5:.9g} lktrack_{3}x{4}\"\n}}\n",
        move.keys.front().frame, move.keys.back().frame, move.fps, move.plate.camera.width,
        move.plate.camera.height, move.pixel_aspect());
    text += nuke_node("Axis2", "lktrack_world", 0,
                      fmt::format(" rotate {{{} 0 0}}\n", move.degrees_to_y_up()), 0, 0);
    text += "set lktrack_world [stack 0]\n";
    text += nuke_node("Camera2", "lktrack_camera", 1, nuke_camera_knobs(move), 0, 3);
    if (!move.points.empty()) {
      text += "push $lktrack_world\n";
      text += nuke_node("BakedPointCloud", "lktrack_points", 0, nuke_cloud_knobs(move), 1, 0);
      text += nuke_node("TransformGeo", "lktrack_placed_points", 2, "", 1, 1);
    }
    text += nuke_node("Scene", "lktrack_scene", move.points.empty() ? 0 : 1, "", 1, 2);
    return text + "push 0\n" + nuke_node("ScanlineRender", "lktrack_render", 3, "", 1, 3);
  }
};

}  // namespace

std::unique_ptr<Exporter> make_nuke_exporter(const std::filesystem::path& script, bool overscan) {
  return std::make_unique<NukeExporter>(script, overscan);
}

}  // namespace lktrack::exports
