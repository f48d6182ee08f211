#pragma once

#include <bit>
#include <memory>
#include <opencv2/core/mat.hpp>

#include "export/options.hpp"
#include "export/scene.hpp"
#include "export/used_folder.hpp"

namespace lktrack::exports {

/// One export. It opens its files when it is made, and sees the clip once, in order.
class Exporter {
 public:
  explicit Exporter(std::filesystem::path path) : path_(std::move(path)) {}
  Exporter(const Exporter&) = delete;
  Exporter& operator=(const Exporter&) = delete;
  virtual ~Exporter() = default;

  const std::filesystem::path& path() const { return path_; }

  /// What the scene lacks for this export, or nothing. Then it is left out.
  virtual std::string_view obstacle(const Scene&) const { return {}; }
  /// What its format or its reader cannot hold of the scene, as warnings. Ask only if there is no obstacle.
  virtual std::vector<std::string> caveats(const Scene&) const { return {}; }
  virtual bool looks_at_pictures() const { return true; }

  virtual void begin(const Scene&) {}
  /// `picture` is BGR, and empty if the clip cannot be read twice.
  virtual void add(const Scene&, const FrameTracks&, const cv::Mat& /*picture*/) {}
  /// The scene's points now have their colours.
  virtual void finish(const Scene&) = 0;

 private:
  std::filesystem::path path_;
};

std::unique_ptr<Exporter> make_colmap_exporter(const DatasetPlan& plan);
std::unique_ptr<Exporter> make_nerfstudio_exporter(const std::filesystem::path& transforms,
                                                   const DatasetPlan& plan);
std::unique_ptr<Exporter> make_blender_exporter(const std::filesystem::path& script, bool overscan);
std::unique_ptr<Exporter> make_usd_exporter(const std::filesystem::path& file, bool overscan);
std::unique_ptr<Exporter> make_gltf_exporter(const std::filesystem::path& file, bool overscan);
std::unique_ptr<Exporter> make_after_effects_exporter(const std::filesystem::path& script, bool overscan);
std::unique_ptr<Exporter> make_nuke_exporter(const std::filesystem::path& script, bool overscan);
std::unique_ptr<Exporter> make_mask_exporter(const std::filesystem::path& folder, int most_views);
std::unique_ptr<Exporter> make_ply_exporter(const std::filesystem::path& file);
std::unique_ptr<Exporter> make_stmap_exporter(const std::filesystem::path& path, bool overscan);
std::unique_ptr<Exporter> make_overlay_exporter(const std::filesystem::path& file, TrailColour colour);
std::unique_ptr<Exporter> make_report_exporter(const std::filesystem::path& file);

/// Where the Blender script's background frames go: `scene.py` gives `scene_frames`.
inline std::filesystem::path blender_frames_folder(const std::filesystem::path& script) {
  return script.parent_path() / (script.stem().string() + "_frames");
}

/// `lens.exr` gives `lens.undistort.exr` and `lens.redistort.exr`; a folder holds them without the `lens.`.
std::array<std::filesystem::path, 2> stmap_files(const std::filesystem::path& path);

/// The points of the scene's segment, as a binary PLY file.
std::string format_ply(const Scene& scene);

/// Appends a value's bytes, for the binary formats, which are all little-endian.
template <class... Values>
void append_binary(std::string& bytes, const Values&... values) {
  static_assert(std::endian::native == std::endian::little);
  (bytes.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
}

}  // namespace lktrack::exports
