// A USD stage as text: a camera and points under one transform. Time codes are frame numbers.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "export/matchmove/matchmove.hpp"
#include "export/matchmove/script_text.hpp"

namespace lktrack::exports {
namespace {

/// USD measures a lens in tenths of the stage's unit, which is the metre.
constexpr double usd_lens_units_per_mm = 0.01;

std::string usd_tuple(const Vec3d& vector) {
  return fmt::format("({:.9g})", fmt::join(vector.values, ", "));
}

std::string usd_camera(const Matchmove& move) {
  std::string positions, orientations, focals;
  for (const auto& [frame, pose, focal] : move.keys) {
    const auto [w, x, y, z] = pose.rotation;
    const auto sample = [&, frame = frame](const std::string& value) {
      return fmt::format("            {}: {},\n", frame, value);
    };
    positions += sample(usd_tuple(pose.translation));
    orientations += sample(fmt::format("({:.12g}, {:.12g}, {:.12g}, {:.12g})", w, x, y, z));
    focals += sample(fmt::format("{:.9g}", usd_lens_units_per_mm * move.millimetres(focal)));
  }
  return fmt::format(
      R"(    def Camera "camera"
    {{
        token projection = "perspective"
        float horizontalAperture = {:.9g}
        float verticalAperture = {:.9g}
        float focalLength = {:.9g}
{}        float2 clippingRange = ({:.6g}, {:.6g})
        double3 xformOp:translate.timeSamples = {{
{}        }}
        quatd xformOp:orient.timeSamples = {{
{}        }}
        uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:orient"]
    }}
)",
      usd_lens_units_per_mm * move.plate.film_width, usd_lens_units_per_mm * move.film_height(),
      usd_lens_units_per_mm * move.millimetres(move.keys[0].focal),
      move.zooms() ? "        float focalLength.timeSamples = {\n" + focals + "        }\n" : "",
      move.near_plane(), move.far_plane(), positions, orientations);
}

std::string usd_points(const Matchmove& move) {
  if (move.points.empty()) return {};
  const double width = move.depth / 200;
  std::vector<std::string> positions, colours;
  std::vector<std::int64_t> ids;
  Vec3d low = move.points[0].position, high = low;
  for (const Matchmove::Point& point : move.points) {
    positions.push_back(usd_tuple(point.position));
    colours.push_back(fmt::format("({:.4f})", fmt::join(point.colour.values, ", ")));
    ids.push_back(point.track);
    for (int axis = 0; axis < 3; ++axis) {
      low[axis] = std::min(low[axis], point.position[axis] - width / 2);
      high[axis] = std::max(high[axis], point.position[axis] + width / 2);
    }
  }
  return fmt::format(R"(
    def Points "points"
    {{
        float3[] extent = [{}, {}]
        float[] widths = [{:.6g}] (interpolation = "constant")
        point3f[] points = [{}]
        int64[] ids = [{}]
        color3f[] primvars:displayColor = [{}] (interpolation = "vertex")
    }}
)",
                     usd_tuple(low), usd_tuple(high), width, fmt::join(positions, ", "), fmt::join(ids, ", "),
                     fmt::join(colours, ", "));
}

class UsdExporter final : public MatchmoveExporter {
 public:
  using MatchmoveExporter::MatchmoveExporter;

 private:
  std::string format(const Matchmove& move) const override {
    const bool is_z_up = move.up == UpAxis::z;
    return fmt::format(R"(#usda 1.0
(
    customLayerData = {{
        string clip = {0}
        string creator = "lktrack"
    }}
    defaultPrim = "lktrack"
    startTimeCode = {1}
    endTimeCode = {2}
    framesPerSecond = {3}
    timeCodesPerSecond = {3}
    metersPerUnit = 1
    upAxis = "{4}"
    renderSettingsPrimPath = "/Render/settings"
)

def Xform "lktrack"
{{
    float xformOp:rotateX = {5}
    uniform token[] xformOpOrder = ["xformOp:rotateX"]

{6}{7}}}

def Scope "Render"
{{
    def RenderSettings "settings"
    {{
        rel camera = </lktrack/camera>
        uniform int2 resolution = ({8}, {9})
        uniform float pixelAspectRatio = {10:.9g}
    }}
}}
)",
                       usd_string(move.name), move.keys.front().frame, move.keys.back().frame, move.fps,
                       is_z_up ? "Z" : "Y", is_z_up ? 0 : move.degrees_to_y_up(), usd_camera(move),
                       usd_points(move), move.plate.camera.width, move.plate.camera.height,
                       move.pixel_aspect());
  }
};

}  // namespace

std::unique_ptr<Exporter> make_usd_exporter(const std::filesystem::path& file, bool overscan) {
  return std::make_unique<UsdExporter>(file, overscan);
}

}  // namespace lktrack::exports
