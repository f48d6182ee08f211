#include "export/geojson.hpp"

#include "core/text.hpp"
#include "export/level.hpp"
#include "io/json.hpp"
#include "io/output_file.hpp"
#include "sensors/geodesy.hpp"

namespace lktrack::exports {
namespace {

class GeoJsonExporter final : public Exporter {
 public:
  explicit GeoJsonExporter(const std::filesystem::path& path) : Exporter(path), file_(path) {}

  std::string_view obstacle(const Scene& scene) const override {
    if (!scene.segment || scene.poses().size() < 2) return "there is no solved path to export";
    return scene.solution.segments.at(*scene.segment).gps ? ""
                                                          : "--gps could not place the path on the Earth";
  }
  bool looks_at_pictures() const override { return false; }

  void finish(const Scene& scene) override {
    const GpsFit& fit = *scene.solution.segments.at(scene.segment.value_or(0)).gps;
    const SE3d east_north_up = level_scene(scene).upright_from_world;
    std::vector<Vec3d> centres;
    io::Json frames = io::Json::array(), times = io::Json::array(), line = io::Json::array();
    for (const FramePose* pose : scene.poses()) {
      centres.push_back(east_north_up * pose->world_from_camera.translation);
      frames.push_back(pose->frame);
      times.push_back(pose->time);
    }
    // To about a millimetre.
    const auto rounded = [](double value, double steps) { return std::round(value * steps) / steps; };
    for (const Geodetic& place : sensors::to_geodetic(fit.origin, centres)) {
      line.push_back({rounded(place.longitude, 1e8), rounded(place.latitude, 1e8)});
      if (fit.heights != HeightDatum::none) line.back().push_back(rounded(place.height, 1e3));
    }
    const io::Json path = {{"type", "Feature"},
                           {"properties",
                            {{"name", scene.name},
                             {"heights", name_of(height_datum_names, fit.heights)},
                             {"frames", frames},
                             {"times", times}}},
                           {"geometry", {{"type", "LineString"}, {"coordinates", line}}}};
    file_.write(io::dump_json({{"type", "FeatureCollection"}, {"features", io::Json::array({path})}}) + "\n");
    file_.commit();
  }

 private:
  io::OutputFile file_;
};

}  // namespace

std::unique_ptr<Exporter> make_geojson_exporter(const std::filesystem::path& file) {
  return std::make_unique<GeoJsonExporter>(file);
}

}  // namespace lktrack::exports
