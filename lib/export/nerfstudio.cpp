// transforms.json, images/ and a PLY file. Cameras have OpenGL's axes, and pixel centres lie at +0.5.

#include <fmt/format.h>

#include <algorithm>

#include "core/errors.hpp"
#include "export/views.hpp"
#include "io/axes.hpp"
#include "io/json.hpp"

namespace lktrack::exports {
namespace {

io::Json nerfstudio_intrinsics(const Camera& camera) {
  return {{"w", camera.width}, {"h", camera.height},    {"fl_x", camera.fx},
          {"fl_y", camera.fy}, {"cx", camera.cx + 0.5}, {"cy", camera.cy + 0.5}};
}

class NerfstudioExporter final : public ViewExporter {
 public:
  using ViewExporter::ViewExporter;

 private:
  void describe(const Scene& scene, const std::vector<View>& views, io::OutputFolder& folder) override {
    constexpr const char* points_file = "sparse_pc.ply";
    const Camera& first = views.at(0).camera;
    const bool zooms =
        std::ranges::any_of(views, [&](const View& view) { return view.camera.fx != first.fx; });
    io::Json json = {{"camera_model", "OPENCV"}, {"ply_file_path", points_file}};
    if (!zooms) json.update(nerfstudio_intrinsics(first));  // It would override each frame's own.
    for (const View& view : views) {
      const auto matrix = to_matrix4(view.world_from_camera() * io::flip_y_and_z);
      io::Json frame = {{"file_path", "images/" + view.name}};
      if (!plan().masks.empty() && !view.sphere_from_face)
        frame["mask_path"] = (plan().masks / mask_name(view.pose->frame)).lexically_normal().string();
      for (int row = 0; row < 4; ++row)
        frame["transform_matrix"].push_back(matrix.block<1, 4>(row, 0).values);
      if (zooms) frame.update(nerfstudio_intrinsics(view.camera));
      json["frames"].push_back(frame);
    }
    folder.write(points_file, format_ply(scene));
    folder.write(path().filename(), io::dump_json(json, 1));
  }
};

}  // namespace

std::unique_ptr<Exporter> make_nerfstudio_exporter(const std::filesystem::path& transforms,
                                                   const DatasetPlan& plan) {
  if (const std::string masks = plan.masks.string(); io::Json::parse(io::dump_json(masks)) != masks) {
    throw UsageError(
        fmt::format("{} cannot name the masks in {}, since that path is not UTF-8; choose another name",
                    transforms.string(), masks));
  }
  return std::make_unique<NerfstudioExporter>(transforms, plan);
}

}  // namespace lktrack::exports
