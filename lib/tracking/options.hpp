#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "core/tracks.hpp"

namespace lktrack::tracking {

/// What stops the LK iterations on one pyramid level.
enum class Termination : std::uint8_t { iterations, epsilon, both };

/// In the order of Termination.
inline constexpr std::array<std::string_view, 3> termination_names = {"iterations", "epsilon", "both"};

/// `translation` is plain frame-to-frame LK with a backward check. `affine` goes on to align each point with
/// its stored reference patch, which removes drift.
enum class MotionModel : std::uint8_t { translation, affine };

/// In the order of MotionModel.
inline constexpr std::array<std::string_view, 2> motion_model_names = {"translation", "affine"};

namespace tracker_limits {
inline constexpr int max_side = 8192;     ///< Of a frame, in pixels.
inline constexpr int max_points = 50000;  ///< Alive in one frame, seeds included.
inline constexpr int min_window = 5;
inline constexpr int max_window = 51;
inline constexpr int max_levels = 64;
inline constexpr int max_iterations = 1000;
inline constexpr std::int64_t max_seed_id = std::int64_t{1} << 52;  ///< JSON readers keep such ids exact.
}  // namespace tracker_limits

/// One track in so many is also sought in the right picture as if the sides of the pair were swapped.
inline constexpr int tracks_per_swap_probe = 8;

/// The tracker trusts these to be in the ranges that options/schema.cpp gives.
struct TrackerOptions {
  int max_features = 1000;     ///< Corners are added until this many tracks are alive.
  int window = 13;             ///< The side of the LK window: odd, from 5 to 51.
  int levels = 0;              ///< Of the pyramid, the full image included. 0 chooses from the frame size.
  double pyramid_scale = 0.5;  ///< From one level to the next, 0.5 to 0.9.
  int max_iterations = 20;     ///< On each level.
  double epsilon = 0.01;       ///< The step, in pixels, under which a level has converged.
  Termination termination = Termination::both;
  double min_eigenvalue = 0.1;  ///< Of the window's mean gradient matrix, in (gray levels a pixel)².
  MotionModel motion_model = MotionModel::affine;

  /// Seeds without an id get the lowest free ones, and corners get ids above all of them. A seed that lies
  /// outside the frame, on the mask, or in a frame that is not tracked has no observations.
  std::vector<SeedPoint> seeds{};
  bool detect_corners = true;  ///< False tracks only the seeds.
  bool descriptors = true;     ///< Fill FrameTracks::descriptors.

  int run_length = 0;  ///< Frames queued for each wait on the device; 0 chooses. It never changes a result.
  bool live = false;   ///< Wait for the device after every frame, for Tracker::latest.
  /// Lets each frame come out a run later, so that another thread can make its tracks.
  bool assembles_in_background = false;
  bool profile = false;  ///< Time each kernel, for Tracker::kernel_seconds.
};

/// Throws a UsageError if there are too many, or one has no finite position or no usable id.
void validate_seeds(const std::vector<SeedPoint>& seeds);

/// Throws an InputError if frames of this size are past the limits.
void validate_frame_size(int width, int height);

}  // namespace lktrack::tracking
