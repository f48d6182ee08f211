#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>

namespace lktrack::options {

enum class Projection : std::uint8_t { automatic, perspective, equirectangular };

/// In the order of Projection.
inline constexpr std::array<std::string_view, 3> projection_names = {"auto", "perspective",
                                                                     "equirectangular"};

struct RigOptions {
  std::filesystem::path right;  ///< The second clip of a stereo pair.
  bool pushes_pairs = false;    ///< In its place, each pushed frame comes with a right picture.
  std::filesystem::path right_camera;
  std::optional<double> baseline;  ///< In metres.
  Projection projection = Projection::automatic;

  bool is_stereo() const { return !right.empty() || pushes_pairs; }
};

}  // namespace lktrack::options
