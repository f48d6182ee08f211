#include "tracking/kernels.hpp"

#include <algorithm>
#include <bit>
#include <climits>
#include <utility>

#include "tracking/plan.hpp"

namespace lktrack::tracking {
namespace {

constexpr int neighbour_rounds = 2;

constexpr int divide_up(int value, int divisor) {
  return (value + divisor - 1) / divisor;
}

template <class T>
cl::Buffer copy_to_device(const cl::CommandQueue& queue, const T* values, std::size_t count = 1) {
  cl::Buffer buffer(queue.getInfo<CL_QUEUE_CONTEXT>(), CL_MEM_READ_WRITE, count * sizeof(T));
  queue.enqueueWriteBuffer(buffer, CL_TRUE, 0, count * sizeof(T), values);
  return buffer;
}

/// A buffer that starts as `value` in every word.
cl::Buffer filled_buffer(const cl::CommandQueue& queue, std::size_t bytes, cl_int value = 0) {
  const std::vector<cl_int> words((bytes + 3) / 4, value);
  return copy_to_device(queue, words.data(), words.size());
}

}  // namespace

LaunchRange level_range(const Settings& settings, int level, const KernelShape& shape, std::size_t group) {
  const Level& size = settings.levels[level];
  const int rows = size.height + 2 * settings.padding;
  if (shape.vector > 1) return {cl::NDRange(1, rows), cl::NDRange(1, 1)};
  const int across = std::min(static_cast<int>(group), 64), down = static_cast<int>(group) / across;
  return {cl::NDRange(across * divide_up(size.stride, across), down * divide_up(rows, down)),
          cl::NDRange(across, down)};
}

Kernels::Kernels(const TrackerDevice::Impl& device, Program program, cl::CommandQueue queue,
                 const Settings& settings, const std::vector<Track>& tracks)
    : program_(std::move(program)),
      queue_(std::move(queue)),
      cpu_(program_.shape.vector > 1),
      pyramid_group_(largest_group({"import_frame", "halve_level", "shrink_level"})),
      rank_group_(std::min<std::size_t>(largest_group({"rank_corners"}), 64)),
      settings_(settings) {
  const std::size_t slots = settings.slots,
                    cells = static_cast<std::size_t>(settings.columns) * settings.rows;
  const DescriptorPattern pattern = make_descriptor_pattern();
  constants_ = copy_to_device(queue_, &settings);
  pattern_ = copy_to_device(queue_, &pattern);
  tracks_ = copy_to_device(queue_, tracks.data(), slots);
  pyramids_ = {device.context, CL_MEM_READ_WRITE, sizeof(cl_ushort) * PYRAMID_RING * settings.pyramid_size};
  references_ = {device.context, CL_MEM_READ_WRITE, (settings.affine ? slots : 1) * sizeof(Reference)};
  frame_counts_ = filled_buffer(queue_, sizeof(FrameCounts));
  occupants_ = filled_buffer(queue_, cells * sizeof(cl_int), INT_MAX);
  candidates_ = filled_buffer(queue_, cells * sizeof(cl_uint));
  priorities_ = filled_buffer(queue_, cells * sizeof(cl_int));
  free_slots_ = filled_buffer(queue_, slots * sizeof(cl_int));
  for (Pass& pass : passes_) {
    pass.matches = filled_buffer(queue_, slots * sizeof(Match));
    pass.anchors = filled_buffer(queue_, 2 * slots * sizeof(cl_float));
  }
}

cl::Kernel& Kernels::kernel_named(const char* name) {
  cl::Kernel& kernel = kernels_[name];
  if (kernel() == nullptr) kernel = cl::Kernel(program_.code, name);
  return kernel;
}

std::size_t Kernels::largest_group(std::initializer_list<const char*> names) {
  const cl::Device device = queue_.getInfo<CL_QUEUE_DEVICE>();
  std::size_t group = program_.shape.group;
  for (const char* name : names)
    group = std::min(group, kernel_named(name).getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device));
  return std::bit_floor(group);
}

template <class... Arguments>
void Kernels::launch(const char* name, const LaunchRange& range, const Arguments&... arguments) {
  cl::Kernel& kernel = kernel_named(name);
  kernel.setArg(0, constants_);
  kernel.setArg(1, step_);
  cl_uint index = 2;
  (kernel.setArg(index++, arguments), ...);
  cl::Event* event = log_ == nullptr ? nullptr : &log_->emplace_back(Launch{name, {}}).event;
  queue_.enqueueNDRangeKernel(kernel, cl::NullRange, range.global, range.local, nullptr, event);
}

LaunchRange Kernels::groups(int count) const {
  const std::size_t lanes = cpu_ ? 1 : 32;
  return {count * lanes, lanes};
}

void Kernels::build_pyramid(const cl::Buffer& frame, const cl::Buffer& pyramids, int levels) {
  const auto range = [&](int level) { return level_range(settings_, level, program_.shape, pyramid_group_); };
  launch("import_frame", range(0), pyramids, frame);
  const char* reduce = settings_.levels[1].scale == 0.5F ? "halve_level" : "shrink_level";
  for (int level = 1; level < levels; ++level) launch(reduce, range(level), pyramids, level);
}

const Kernels::Pass& Kernels::match_tracks() {
  const LaunchRange slots = groups(settings_.slots);
  const Pass& first = passes_[0];
  if (settings_.affine) {
    launch("match_alone", slots, pyramids_, tracks_, references_, frame_counts_, first.matches,
           first.anchors);
  } else {
    launch("match_plainly", slots, pyramids_, tracks_, frame_counts_, first.matches, first.anchors);
  }
  launch("search_shift", groups(SHIFT_STEPS * SHIFT_STEPS), pyramids_, frame_counts_);
  if (!settings_.affine) return first;
  for (int round = 0; round < neighbour_rounds; ++round) {
    const Pass &from = passes_[round % 2], &to = passes_[1 - round % 2];
    launch("match_with_neighbours", slots, pyramids_, tracks_, references_, frame_counts_, from.matches,
           from.anchors, to.matches, to.anchors, round);
  }
  return passes_[neighbour_rounds % 2];
}

void Kernels::add_corners(const cl::Buffer& mask) {
  if (settings_.max_features > 0) {
    const Level& level = settings_.levels[settings_.corner_level];
    const int lanes = std::min(program_.shape.group, 64), rankers = static_cast<int>(rank_group_);
    const cl::NDRange tiles(lanes * divide_up(level.width, TILE_WIDTH),
                            divide_up(level.height, program_.shape.tile_height));
    const cl::NDRange cells(rankers * divide_up(settings_.columns, rankers), settings_.rows);
    launch("find_corners", {tiles, cl::NDRange(lanes, 1)}, pyramids_, frame_counts_, candidates_);
    launch("rank_corners", {cells, cl::NDRange(rankers, 1)}, pyramids_, mask, tracks_, frame_counts_,
           occupants_, candidates_, priorities_);
  }
  const cl::NDRange one_group(program_.shape.group);
  launch("refill", {one_group, one_group}, tracks_, frame_counts_, occupants_, candidates_, priorities_,
         free_slots_);
}

void Kernels::enqueue(const Step& step, const cl::Buffer& frame, const cl::Buffer& mask,
                      const cl::Buffer& records, std::vector<Launch>* log) {
  step_ = step;
  log_ = log;
  sphere_ ? track_in_charts(*sphere_, frame, mask, records) : track(frame, mask, nullptr, records);
}

/// Without a `corner_mask`, corners start wherever tracks may go.
void Kernels::track(const cl::Buffer& frame, const cl::Buffer& mask, const cl::Buffer* corner_mask,
                    const cl::Buffer& records) {
  build_pyramid(frame, pyramids_, levels_needed(settings_));
  const Pass& pass = match_tracks();
  const LaunchRange slots = groups(settings_.slots);
  launch("update_tracks", slots, pyramids_, mask, tracks_, frame_counts_, pass.matches, pass.anchors,
         occupants_);
  const int masked = std::exchange(step_.masked, step_.masked || corner_mask != nullptr);
  add_corners(corner_mask != nullptr ? *corner_mask : mask);
  step_.masked = masked;
  launch("report", slots, pyramids_, mask, tracks_, references_, frame_counts_, pass.matches, pass.anchors,
         pattern_, records);
}

LaunchRange Kernels::pixels() const {
  const Level& size = settings_.levels[0];
  if (cpu_) return {cl::NDRange(1, size.height), cl::NDRange(1, 1)};
  return {cl::NDRange(32 * divide_up(size.width, 32), 8 * divide_up(size.height, 8)), cl::NullRange};
}

void Kernels::set_up_sphere(const cl::Program& rig_program, const Charts& charts) {
  for (const char* name :
       {"draw_charts", "mark_chart_parts", "mask_chart_parts", "chart_seeds", "cross_charts"})
    kernels_[name] = cl::Kernel(rig_program, name);
  const auto picture = [&] {
    return cl::Buffer(
        queue_.getInfo<CL_QUEUE_CONTEXT>(), CL_MEM_READ_WRITE,
        static_cast<std::size_t>(settings_.levels[0].width) * settings_.levels[0].height + frame_guard);
  };
  sphere_ = std::make_unique<Sphere>(Sphere{charts, picture(), picture(), picture(), picture()});
  launch("mark_chart_parts", pixels(), charts, sphere_->parts);
  if (settings_.seeds > 0) launch("chart_seeds", {settings_.slots, cl::NullRange}, charts, tracks_);
}

void Kernels::track_in_charts(const Sphere& sphere, const cl::Buffer& frame, const cl::Buffer& mask,
                              const cl::Buffer& records) {
  launch("draw_charts", pixels(), sphere.charts, frame, sphere.frame);
  if (step_.masked) {
    launch("draw_charts", pixels(), sphere.charts, mask, sphere.mask);
    launch("mask_chart_parts", pixels(), sphere.parts, sphere.mask, sphere.masked_parts);
  }
  track(sphere.frame, sphere.mask, step_.masked ? &sphere.masked_parts : &sphere.parts, records);
  launch("cross_charts", groups(settings_.slots), sphere.charts, pyramids_, tracks_, references_, records);
}

void Kernels::set_up_stereo(const cl::Program& rig_program, const EpipolarTable& lines) {
  kernels_["match_right"] = cl::Kernel(rig_program, "match_right");
  right_pyramids_ = {queue_.getInfo<CL_QUEUE_CONTEXT>(), CL_MEM_READ_WRITE, pyramids_.getInfo<CL_MEM_SIZE>()};
  epipolar_lines_ = copy_to_device(queue_, &lines);
  right_matches_ = filled_buffer(queue_, settings_.slots * sizeof(RightMatch));
}

void Kernels::enqueue_right(const cl::Buffer& frame, const cl::Buffer& records) {
  build_pyramid(frame, right_pyramids_, settings_.right_level + 1);
  launch("match_right", groups(settings_.slots), pyramids_, right_pyramids_, tracks_, references_,
         frame_counts_, epipolar_lines_, right_matches_, records);
}

void Kernels::enqueue_known(const cl::Buffer& frame, std::span<const Track> tracks,
                            const cl::Buffer& records) {
  step_ = {};
  log_ = nullptr;
  queue_.enqueueWriteBuffer(tracks_, CL_TRUE, 0, tracks.size_bytes(), tracks.data());
  build_pyramid(frame, pyramids_, levels_needed(settings_));
  launch("report", groups(static_cast<int>(tracks.size())), pyramids_, frame, tracks_, references_,
         frame_counts_, passes_[0].matches, passes_[0].anchors, pattern_, records);
}

}  // namespace lktrack::tracking
