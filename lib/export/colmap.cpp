// images/ and sparse/0/, in COLMAP's binary and text forms: some trainers read only one of them.
// Poses are camera-from-world, and pixel centres lie at +0.5.

#include <fmt/format.h>

#include <map>

#include "export/views.hpp"

namespace lktrack::exports {
namespace {

/// One of the model's three files in both forms, which list the same values in the same order.
class ColmapTable {
 public:
  ColmapTable(const char* name, const char* columns) : name_(name), text_(fmt::format("# {}\n", columns)) {}

  template <class... Values>
  void add(const Values&... values) {
    append_binary(binary_, values...);
    (add_text(fmt::to_string(+values)), ...);
  }
  template <class Value>
  void add_binary(const Value& value) {
    append_binary(binary_, value);
  }
  void add_text(std::string_view word) { text_.append(text_.ends_with('\n') ? "" : " ").append(word); }
  void add_name(const std::string& name) {
    binary_.append(name).push_back(0);
    add_text(name);
  }
  void end_line() { text_ += '\n'; }
  void end_record() {
    end_line();
    ++records_;
  }

  void write(io::OutputFolder& folder) const {
    std::string count;
    append_binary(count, records_);
    folder.write("sparse/0/" + name_ + ".bin", count + binary_);
    folder.write("sparse/0/" + name_ + ".txt", text_);
  }

 private:
  std::string name_, text_, binary_;
  std::uint64_t records_ = 0;
};

struct ColmapPoint {
  std::size_t views = 0;
  double error_sum = 0;
  std::vector<std::array<std::uint32_t, 2>> track;  ///< Image id, and index among that image's features.
};
using ColmapPoints = std::map<std::size_t, ColmapPoint>;

/// COLMAP needs two views of a point.
ColmapPoints points_seen_twice(const std::vector<View>& views) {
  ColmapPoints points;
  for (const View& view : views) {
    for (const View::Feature& feature : view.features) ++points[feature.point].views;
  }
  std::erase_if(points, [](const auto& entry) { return entry.second.views < 2; });
  return points;
}

void add_colmap_camera(ColmapTable& cameras, std::uint32_t id, const Camera& camera) {
  constexpr std::int32_t pinhole_model = 1;
  cameras.add(id);
  cameras.add_binary(pinhole_model);
  cameras.add_text("PINHOLE");
  cameras.add(static_cast<std::uint64_t>(camera.width), static_cast<std::uint64_t>(camera.height), camera.fx,
              camera.fy, camera.cx + 0.5, camera.cy + 0.5);
  cameras.end_record();
}

void add_colmap_image(ColmapTable& images, std::uint32_t id, std::uint32_t camera, View view,
                      ColmapPoints& points) {
  const auto [q, t] = inverse(view.world_from_camera());
  images.add(id, q.w, q.x, q.y, q.z, t[0], t[1], t[2], camera);
  images.add_name(view.name);
  images.end_line();
  std::erase_if(view.features, [&](const View::Feature& feature) { return !points.contains(feature.point); });
  images.add_binary(std::uint64_t{view.features.size()});
  std::uint32_t index = 0;
  for (const auto& [pixel, point, error] : view.features) {
    images.add(pixel[0] + 0.5, pixel[1] + 0.5, std::uint64_t{point + 1});
    points[point].error_sum += error;
    points[point].track.push_back({id, index++});
  }
  images.end_record();
}

ColmapTable colmap_point_table(const Scene& scene, const ColmapPoints& points) {
  ColmapTable table("points3D", "POINT3D_ID X Y Z R G B ERROR (IMAGE_ID POINT2D_IDX)...");
  for (const auto& [index, point] : points) {
    const auto [x, y, z] = scene.solution.landmarks[index].position.values;
    const auto [red, green, blue] = scene.colour(index);
    table.add(std::uint64_t{index + 1}, x, y, z, red, green, blue, point.error_sum / point.views);
    table.add_binary(std::uint64_t{point.track.size()});
    for (const auto& [image, feature] : point.track) table.add(image, feature);
    table.end_record();
  }
  return table;
}

class ColmapExporter final : public ViewExporter {
 public:
  using ViewExporter::ViewExporter;

 private:
  void describe(const Scene& scene, const std::vector<View>& views, io::OutputFolder& folder) override {
    ColmapTable cameras("cameras", "CAMERA_ID MODEL WIDTH HEIGHT FX FY CX CY");
    ColmapTable images("images",
                       "IMAGE_ID QW QX QY QZ TX TY TZ CAMERA_ID NAME, then a line of (X Y POINT3D_ID)...");
    ColmapPoints points = points_seen_twice(views);
    std::uint32_t camera = 0;
    for (std::uint32_t i = 0; i < views.size(); ++i) {
      if (i == 0 || views[i].camera.fx != views[i - 1].camera.fx)
        add_colmap_camera(cameras, ++camera, views[i].camera);
      add_colmap_image(images, i + 1, camera, views[i], points);
    }
    cameras.write(folder);
    images.write(folder);
    colmap_point_table(scene, points).write(folder);
  }
};

}  // namespace

std::unique_ptr<Exporter> make_colmap_exporter(const DatasetPlan& plan) {
  return std::make_unique<ColmapExporter>(plan.folder, plan);
}

}  // namespace lktrack::exports
