#include "tracking/pair_flow.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "core/errors.hpp"
#include "tracking/kernels.hpp"
#include "tracking/plan.hpp"

namespace lktrack::tracking {

/// The files of cl/ that make the program, embedded by the build.
std::string pair_flow_source();

namespace {

static_assert(sizeof(FlowQuery) == sizeof(cl_float4) && sizeof(FlowResult) == sizeof(cl_float4));

/// What import_picture may read past the last pixel.
constexpr std::size_t picture_guard = 64;

void validate_pair(const PictureView& previous, const PictureView& following,
                   const PairFlowOptions& options) {
  validate_frame_size(previous.width, previous.height);
  if (previous.width != following.width || previous.height != following.height) {
    throw InputError(fmt::format("the two pictures must have one size, not {}x{} and {}x{}", previous.width,
                                 previous.height, following.width, following.height));
  }
  if (previous.channels != following.channels || previous.channels < 1 ||
      previous.channels > PairFlowOptions::max_channels) {
    throw InputError(
        fmt::format("the two pictures must have one number of channels, from 1 to {}, not {} and {}",
                    PairFlowOptions::max_channels, previous.channels, following.channels));
  }
  const auto [shorter, longer] = std::minmax(options.window_width, options.window_height);
  if (shorter < PairFlowOptions::min_window || longer > PairFlowOptions::max_window) {
    throw UsageError(fmt::format("each side of the window must be from {} to {} pixels, not {}x{}",
                                 PairFlowOptions::min_window, PairFlowOptions::max_window,
                                 options.window_width, options.window_height));
  }
  if (options.max_level < 0)
    throw UsageError(fmt::format("the highest level must be 0 or more, not {}", options.max_level));
  if (std::isnan(options.epsilon) || std::isnan(options.min_eigenvalue))
    throw UsageError("the epsilon and the least eigenvalue must be numbers, not NaN");
}

/// The tracker's plain method on the levels that are larger than the window.
Settings plan_pair(const PairFlowOptions& options, int width, int height) {
  Settings settings = plan_settings({.window = std::max(options.window_width, options.window_height),
                                     .levels = std::min<int>(options.max_level, MAX_LEVELS - 1) + 1,
                                     .max_iterations = options.max_iterations,
                                     .epsilon = options.epsilon,
                                     .min_eigenvalue = options.min_eigenvalue,
                                     .motion_model = MotionModel::translation},
                                    width, height);
  for (; settings.lk_levels > 1; --settings.lk_levels) {
    const Level& top = settings.levels[settings.lk_levels - 1];
    if (top.width > options.window_width && top.height > options.window_height) break;
  }
  return settings;
}

}  // namespace

class PairFlow::OnDevice {
 public:
  explicit OnDevice(const TrackerDevice::Impl& device)
      : device_(device),
        shape_(fit_shape(device.limits, device.info.type == OpenClDeviceInfo::Type::cpu)),
        queue_(device.context, device.device),
        constants_(device.context, CL_MEM_READ_ONLY, sizeof(Settings)) {}
  OnDevice(const OnDevice&) = delete;
  OnDevice& operator=(const OnDevice&) = delete;
  ~OnDevice() { clFinish(queue_()); }  // After a failure, the device may still be reading the pictures.

  std::vector<FlowResult> follow(const PictureView& previous, const PictureView& following,
                                 std::span<const FlowQuery> queries, const PairFlowOptions& options) {
    const cl_int2 window{{options.window_width, options.window_height}};
    configure(plan_pair(options, previous.width, previous.height), previous.channels);
    check_loops(window);
    Code& code = code_for(window);

    int first = place_of(previous), second = place_of(following);
    if (first < 0) first = load(previous, second == 0 ? 1 : 0, code);
    if (second < 0) second = load(following, 1 - first, code);
    build_levels(first, code);
    build_levels(second, code);

    const std::size_t bytes = queries.size_bytes(), lanes = shape_.vector > 1 ? 1 : 32;
    if (points_() == nullptr || bytes > points_.getInfo<CL_MEM_SIZE>()) {
      points_ = {device_.context, CL_MEM_READ_ONLY, bytes};
      results_ = {device_.context, CL_MEM_WRITE_ONLY, bytes};
    }
    queries_.assign(queries.begin(), queries.end());
    queue_.enqueueWriteBuffer(points_, CL_FALSE, 0, bytes, queries_.data());
    launch(code.follow, {queries.size() * lanes, lanes}, first * channels_, second * channels_, channels_,
           window, points_, results_);
    std::vector<FlowResult> results(queries.size());
    queue_.enqueueReadBuffer(results_, CL_TRUE, 0, bytes, results.data());
    return results;
  }

 private:
  struct Code {
    cl::Kernel import, halve, follow;
    std::size_t pyramid_group;
  };

  /// One of the two pictures that are kept.
  struct Place {
    std::vector<std::uint8_t> pixels;  ///< Empty until it holds one.
    cl::Buffer frame;
    int levels = 0;  ///< Those of its pyramid that are built.
  };

  void configure(const Settings& settings, int channels) {
    const Level &full = settings.levels[0], &old = settings_.levels[0];
    if (full.width != old.width || full.height != old.height || settings.padding != settings_.padding ||
        settings.pyramid_size != settings_.pyramid_size || channels != channels_) {
      for (Place& place : places_) {
        place.frame = {};
        place.pixels = std::vector<std::uint8_t>();
      }
      pyramids_ = {device_.context, CL_MEM_READ_WRITE,
                   2 * sizeof(cl_ushort) * channels * settings.pyramid_size};
    }
    settings_ = settings;
    channels_ = channels;
    queue_.enqueueWriteBuffer(constants_, CL_FALSE, 0, sizeof settings_, &settings_);
  }

  void check_loops(cl_int2 window) const {
    const std::uint64_t pass = channels_ * (window.s[0] / shape_.vector + 1) * (window.s[1] + 4) + 1;
    if (pass * (std::max(settings_.max_iterations, 0) + 2) * settings_.lk_levels <= device_.limits.loop_turns)
      return;
    throw DeviceError(fmt::format(
        "OpenCL device {} cuts long loops short; use a smaller window, fewer iterations or another "
        "device",
        device_.info.name));
  }

  Code& code_for(cl_int2 window) {
    if (shape_.vector > 1) {
      // One program serves all the usual windows, and a second one the rest.
      const bool usual = std::max(window.s[0], window.s[1]) <= tracker_limits::max_window;
      window.s[0] = window.s[1] = usual ? tracker_limits::max_window : PairFlowOptions::max_window;
    }
    const std::string flags = fmt::format(
        "-cl-std=CL1.2 -w -DVECTOR={} -DWINDOW_WIDTH={} -DWINDOW_HEIGHT={} -DCHANNELS={}{}", shape_.vector,
        window.s[0], window.s[1], shape_.vector > 1 ? PairFlowOptions::max_channels : channels_,
        is_nvidia(device_.info) ? " -DPTX_SHUFFLE" : "");
    if (const auto known = codes_.find(flags); known != codes_.end()) return known->second;
    const cl::Program program = build_cached(device_.context, device_.device, pair_flow_source(), flags);
    Code code{{program, "import_picture"}, {program, "halve_level"}, {program, "follow_pair"}, 0};
    code.pyramid_group = std::bit_floor(
        std::min<std::size_t>({static_cast<std::size_t>(shape_.group),
                               code.import.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device_.device),
                               code.halve.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device_.device)}));
    return codes_.emplace(flags, std::move(code)).first->second;
  }

  /// -1 for a new picture. Every pixel is compared, as the caller may have drawn on the same memory.
  int place_of(const PictureView& picture) const {
    for (int i = 0; i < 2; ++i) {
      if (!places_[i].pixels.empty() && equals_packed(picture, places_[i].pixels.data())) return i;
    }
    return -1;
  }

  int load(const PictureView& picture, int index, Code& code) {
    Place& place = places_[index];
    place.pixels.resize(picture.packed_row() * picture.height + picture_guard);
    if (shape_.vector > 1) {
      // A CPU reads the copy where it is. The host may write there only while no buffer wraps it.
      place.frame = {};
      pack(picture, place.pixels.data());
      place.frame = {device_.context, CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR, place.pixels.size(),
                     place.pixels.data()};
    } else {
      if (place.frame() == nullptr) place.frame = {device_.context, CL_MEM_READ_ONLY, place.pixels.size()};
      pack(picture, place.pixels.data());
      queue_.enqueueWriteBuffer(place.frame, CL_FALSE, 0, place.pixels.size(), place.pixels.data());
    }
    launch(code.import, level_range(settings_, 0, shape_, code.pyramid_group), index * channels_, place.frame,
           channels_);
    place.levels = 1;
    build_levels(index, code);
    queue_.flush();  // The device works while the host copies the other picture.
    return index;
  }

  void build_levels(int index, Code& code) {
    for (int& level = places_[index].levels; level < settings_.lk_levels; ++level) {
      for (int ring = index * channels_; ring < (index + 1) * channels_; ++ring)
        launch(code.halve, level_range(settings_, level, shape_, code.pyramid_group), ring, level);
    }
  }

  /// Every kernel takes the settings, the step and the pyramids first. Each channel of each place has a
  /// pyramid, and `ring` counts them.
  template <class... Arguments>
  void launch(cl::Kernel& kernel, const LaunchRange& range, int ring, const Arguments&... arguments) {
    Step step{};
    step.picture.s[2] = static_cast<float>(settings_.levels[0].width - 1);
    step.picture.s[3] = static_cast<float>(settings_.levels[0].height - 1);
    step.ring = ring;
    kernel.setArg(0, constants_);
    kernel.setArg(1, step);
    kernel.setArg(2, pyramids_);
    cl_uint index = 3;
    (kernel.setArg(index++, arguments), ...);
    queue_.enqueueNDRangeKernel(kernel, cl::NullRange, range.global, range.local);
  }

  const TrackerDevice::Impl& device_;
  const KernelShape shape_;
  cl::CommandQueue queue_;
  std::map<std::string, Code> codes_;  ///< By the compiler's flags.
  Settings settings_{};
  int channels_ = 0;
  std::array<Place, 2> places_;
  std::vector<FlowQuery> queries_;  ///< It outlasts the upload, even if a later command fails.
  cl::Buffer constants_, pyramids_, points_, results_;
};

PairFlow::PairFlow(std::shared_ptr<TrackerDevice> device) : device_(std::move(device)) {}

PairFlow::~PairFlow() = default;

std::vector<FlowResult> PairFlow::follow(const PictureView& previous, const PictureView& following,
                                         std::span<const FlowQuery> queries, const PairFlowOptions& options) {
  validate_pair(previous, following, options);
  if (queries.empty()) return {};
  const std::lock_guard lock(mutex_);
  try {
    // It is put back only after a success, so that nothing half built is ever taken for a kept picture.
    std::unique_ptr<OnDevice> state =
        on_device_ ? std::move(on_device_) : std::make_unique<OnDevice>(device_->impl());
    std::vector<FlowResult> results = state->follow(previous, following, queries, options);
    on_device_ = std::move(state);
    return results;
  } catch (const cl::Error& error) {
    device_->impl().fail(error);
  }
}

}  // namespace lktrack::tracking
