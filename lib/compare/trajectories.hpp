#pragma once

#include <array>
#include <string_view>

#include "io/result_reader.hpp"

namespace lktrack::compare {

enum class Alignment : std::uint8_t { sim3, se3, none };

/// In the order of Alignment.
inline constexpr std::array<std::string_view, 3> alignment_names = {"sim3", "se3", "none"};

struct PathComparisonOptions {
  Alignment alignment = Alignment::sim3;
  double max_time_difference = 0.01;  ///< Between two poses of one frame, in seconds.
  int rpe_delta = 1;                  ///< In pairs of poses.
};

/// Lengths are in the expected path's units, and errors are root mean squares. They are defined as in evo.
struct PathErrors {
  double path_length = 0;
  double scale = 1;  ///< That took the actual path to the expected one.
  double ate = 0;
  double ate_max = 0;
  double rotation_deg = 0;
  /// After the rotation that fits the orientations best. A nearly straight path leaves the roll of the other
  /// alignment open, which inflates `rotation_deg`.
  double orientation_deg = 0;
  double rpe = 0;
  double rpe_rotation_deg = 0;
};

struct PathComparison {
  std::size_t pairs = 0;
  double posed = 0;                  ///< The share of the expected poses that have a partner.
  std::optional<PathErrors> errors;  ///< It takes three pairs.
};

/// Compares the largest segment of each. Poses are paired by time, or by row where a file has no times; then
/// differing row counts are an InputError.
PathComparison compare_paths(const io::Trajectory& expected, const io::Trajectory& actual,
                             const PathComparisonOptions& options);

}  // namespace lktrack::compare
