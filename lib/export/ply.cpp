#include <fmt/format.h>

#include "export/exporter.hpp"
#include "io/output_file.hpp"

namespace lktrack::exports {
namespace {

class PlyExporter final : public Exporter {
 public:
  explicit PlyExporter(const std::filesystem::path& path) : Exporter(path), file_(path) {}

  std::string_view obstacle(const Scene& scene) const override { return scene.lacks_points(); }

  void finish(const Scene& scene) override {
    file_.write(format_ply(scene));
    file_.commit();
  }

 private:
  io::OutputFile file_;
};

}  // namespace

std::string format_ply(const Scene& scene) {
  std::string bytes =
      fmt::format("ply\nformat binary_little_endian 1.0\nelement vertex {}\n", scene.points().size());
  for (const char* name : {"x", "y", "z", "nx", "ny", "nz"})
    bytes += fmt::format("property float {}\n", name);
  for (const char* name : {"red", "green", "blue"}) bytes += fmt::format("property uchar {}\n", name);
  bytes += "property int track_id\nend_header\n";
  for (const std::size_t point : scene.points()) {
    const SolvedLandmark& landmark = scene.solution.landmarks[point];
    for (const Vec3d& vector : {landmark.position, scene.normal(point)}) {
      for (const double value : vector.values) append_binary(bytes, static_cast<float>(value));
    }
    const std::int64_t track = landmark.track_ids.at(0);
    append_binary(bytes, scene.colour(point), static_cast<std::int32_t>(track <= INT32_MAX ? track : -1));
  }
  return bytes;
}

std::unique_ptr<Exporter> make_ply_exporter(const std::filesystem::path& file) {
  return std::make_unique<PlyExporter>(file);
}

}  // namespace lktrack::exports
