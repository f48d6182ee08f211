#pragma once

#include <fmt/format.h>

#include "core/solution.hpp"
#include "scene/frame_store.hpp"
#include "scene/map.hpp"
#include "slam/odometry.hpp"
#include "solver/solver.hpp"

namespace lktrack::slam {

using scene::CameraState;
using scene::FrameStore;
using scene::Keyframe;
using scene::KeyframeObservation;
using scene::Keypoint;
using scene::Keypoints;
using scene::Landmark;
using scene::Map;
using scene::PosedFrame;
using scene::TrackIndex;

/// What every stage works with.
struct Context {
  const CameraSetup& setup;
  const Options& options;
  const FrameStore& frames;
  solver::Solver& solver;
  /// For one small pose at a time, where the next question depends on the answer. The CPU has that answer
  /// sooner than a GPU can be asked.
  solver::Solver& host_solver;
  Stats& stats;
  const Log& listener;
  /// By track: whether this pass leaves it out. Null if it takes them all.
  const std::vector<bool>* excluded = nullptr;

  bool is_trusted(int track) const {
    const std::vector<std::int64_t>& ids = options.mapping.trusted_tracks;
    return !ids.empty() && std::ranges::binary_search(ids, frames.track_id(track));
  }

  /// The frame's keypoints that this pass works with.
  Keypoints keypoints(int frame) const {
    Keypoints kept = frames.keypoints(frame);
    if (excluded != nullptr)
      std::erase_if(kept,
                    [&](const Keypoint& seen) { return (*excluded)[seen.track] && !is_trusted(seen.track); });
    return kept;
  }

  /// The same, under another belief about the camera.
  Context with(const CameraSetup& other) const {
    return {other, options, frames, solver, host_solver, stats, listener, excluded};
  }

  template <class... Arguments>
  void log(fmt::format_string<Arguments...> text, Arguments&&... arguments) const {
    if (listener) listener(fmt::format(text, std::forward<Arguments>(arguments)...));
  }

  /// A line about one frame, which it names by the number that the outputs give it.
  template <class... Arguments>
  void log_at(int frame, fmt::format_string<Arguments...> text, Arguments&&... arguments) const {
    if (listener)
      log("frame {}: {}", frames.number(frame), fmt::format(text, std::forward<Arguments>(arguments)...));
  }
};

}  // namespace lktrack::slam
