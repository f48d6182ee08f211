#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string_view>
#include <vector>

namespace lktrack::exports {

enum class ExportKind : std::uint8_t {
  colmap,
  nerfstudio,
  blender,
  ply,
  stmap,
  usd,
  gltf,
  ae,
  nuke,
  masks,
  geojson
};

/// In the order of ExportKind.
inline constexpr std::array<std::string_view, 11> export_kind_names = {
    "colmap", "nerfstudio", "blender", "ply", "stmap", "usd", "gltf", "ae", "nuke", "masks", "geojson"};

/// What the name of such an export must end in, or nothing if it is free.
inline std::string_view required_extension(ExportKind kind) {
  constexpr std::array<std::string_view, export_kind_names.size()> extensions = {
      "", "", ".py", "", "", ".usda", ".glb", ".jsx", ".nk", "", ""};
  return extensions[static_cast<std::size_t>(kind)];
}

enum class TrailColour : std::uint8_t { age, error };

/// In the order of TrailColour.
inline constexpr std::array<std::string_view, 2> trail_colour_names = {"age", "error"};

struct ExportFile {
  ExportKind kind = ExportKind::ply;
  std::filesystem::path path;
};

enum class PinKind : std::uint8_t { nuke, ae };

/// In the order of PinKind.
inline constexpr std::array<std::string_view, 2> pin_kind_names = {"nuke", "ae"};

/// A plane's corners, for a compositor.
struct PinFile {
  PinKind kind = PinKind::nuke;
  std::filesystem::path path;
};

/// The outputs that are made after the solve. An empty path is not written.
struct ExportOptions {
  std::vector<ExportFile> files;
  int frames = 150;       ///< The most images in a colmap or nerfstudio export.
  bool overscan = false;  ///< Undistorted pictures are as large as it takes to keep every pixel.
  std::filesystem::path overlay;
  TrailColour trail_colour = TrailColour::age;
  std::filesystem::path report;

  bool empty() const { return files.empty() && overlay.empty() && report.empty(); }
  bool has(ExportKind kind) const {
    for (const ExportFile& file : files) {
      if (file.kind == kind) return true;
    }
    return false;
  }
  /// Whether the solve should fill in Solution::residuals.
  bool needs_residuals() const { return !report.empty() || has(ExportKind::masks); }
};

}  // namespace lktrack::exports
