#pragma once

#include <memory>
#include <span>
#include <vector>

#include "tracking/layout.hpp"
#include "tracking/opencl.hpp"

namespace lktrack::tracking {

/// Bytes to spare after a frame on the device, for the vector loads at its end.
inline constexpr int frame_guard = 64;

struct Launch {
  const char* kernel;
  cl::Event event;
};

struct LaunchRange {
  cl::NDRange global;
  cl::NDRange local;
};

/// The work-items that write one level of a pyramid, in work-groups of at most `group`.
LaunchRange level_range(const Settings& settings, int level, const KernelShape& shape, std::size_t group);

/// The tracker's state on the device, and the launches that take it through one frame.
class Kernels {
 public:
  Kernels(const TrackerDevice::Impl& device, Program program, cl::CommandQueue queue,
          const Settings& settings, const std::vector<Track>& tracks);

  /// Queues a frame. Its records go to `records`, and its launches to `log` unless that is null.
  void enqueue(const Step& step, const cl::Buffer& frame, const cl::Buffer& mask, const cl::Buffer& records,
               std::vector<Launch>* log);

  /// Prepares for enqueue_right().
  void set_up_stereo(const cl::Program& rig_program, const EpipolarTable& lines);
  /// Queues the right picture of the frame that was queued last.
  void enqueue_right(const cl::Buffer& frame, const cl::Buffer& records);

  /// Frames, masks, seeds and records are then those of a 360° picture, and the settings those of its charts.
  void set_up_sphere(const cl::Program& rig_program, const Charts& charts);

  /// Queues only the last step of a frame, for tracks whose places are known. They take the first slots.
  void enqueue_known(const cl::Buffer& frame, std::span<const Track> tracks, const cl::Buffer& records);

  const cl::Buffer& pyramids() const { return pyramids_; }

 private:
  /// The matches of one pass over the tracks.
  struct Pass {
    cl::Buffer matches;
    cl::Buffer anchors;
  };

  /// A 360° frame as it is tracked.
  struct Sphere {
    Charts charts;
    cl::Buffer frame, mask, parts, masked_parts;
  };

  void track(const cl::Buffer& frame, const cl::Buffer& mask, const cl::Buffer* corner_mask,
             const cl::Buffer& records);
  void track_in_charts(const Sphere& sphere, const cl::Buffer& frame, const cl::Buffer& mask,
                       const cl::Buffer& records);
  LaunchRange pixels() const;
  LaunchRange groups(int count) const;
  void build_pyramid(const cl::Buffer& frame, const cl::Buffer& pyramids, int levels);
  const Pass& match_tracks();
  void add_corners(const cl::Buffer& mask);

  /// Every kernel takes the settings and the step first.
  template <class... Arguments>
  void launch(const char* name, const LaunchRange& range, const Arguments&... arguments);

  cl::Kernel& kernel_named(const char* name);
  std::size_t largest_group(std::initializer_list<const char*> names);

  Program program_;
  cl::CommandQueue queue_;
  std::map<std::string_view, cl::Kernel> kernels_;
  bool cpu_;
  std::size_t pyramid_group_, rank_group_;  ///< For the kernels that take a work-group of any size.
  Settings settings_;
  Step step_{};
  std::vector<Launch>* log_ = nullptr;
  cl::Buffer constants_, pattern_, pyramids_, tracks_, references_, frame_counts_;
  cl::Buffer occupants_, candidates_, priorities_, free_slots_;
  cl::Buffer right_pyramids_, epipolar_lines_, right_matches_;
  std::unique_ptr<Sphere> sphere_;
  std::array<Pass, 2> passes_;
};

}  // namespace lktrack::tracking
