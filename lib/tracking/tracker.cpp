#include "tracking/tracker.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <optional>

#include "core/errors.hpp"
#include "tracking/epipolar_table.hpp"
#include "tracking/kernels.hpp"
#include "tracking/letterbox.hpp"
#include "tracking/plan.hpp"
#include "tracking/run_assembler.hpp"
#include "tracking/seeds.hpp"

namespace lktrack::tracking {

// Two runs take turns: while the device works on one, the other's results are read and its frames uploaded.
class Tracker::Impl {
 public:
  Impl(std::shared_ptr<TrackerDevice> shared, const TrackerOptions& options)
      : device(std::move(shared)),
        options_(options),
        program_(device->impl().program(options.window)),
        uploads_(device->impl().context, device->impl().device),
        compute_(device->impl().context, device->impl().device,
                 options.profile ? CL_QUEUE_PROFILING_ENABLE : 0) {}

  /// The device may still be using the frames' memory.
  ~Impl() {
    clFinish(uploads_());
    clFinish(compute_());
  }

  void push(Frame frame, std::vector<FrameTracks>& done) {
    if (!assembler_) start(frame);
    check_size(frame, frame.image, "frame");
    if (!frame.mask.empty()) check_size(frame, frame.mask, "the mask of frame");
    if (!cameras.right) frame.right = {};
    if (!frame.right.empty()) check_size(frame, frame.right, "the right picture of frame");
    Run& run = runs_[filling_];
    upload(std::move(frame), run);
    if (static_cast<int>(run.frames.size()) < run_length_) return;
    submit(run);
    if (!options_.live) filling_ = 1 - filling_;
    collect(runs_[filling_], done);
  }

  void finish(std::vector<FrameTracks>& done) {
    if (!assembler_) return;
    submit(runs_[filling_]);
    collect(runs_[1 - filling_], done);
    collect(runs_[filling_], done);
    assembler_->finish(done);
  }

  const std::shared_ptr<TrackerDevice> device;
  std::map<std::string, double> kernel_seconds;
  CameraSetup cameras;
  bool has_run = false;
  FrameTracks latest;

 private:
  /// The device's copies of one frame. A mask that has not changed is not sent again.
  struct Staging {
    cl::Buffer image;
    cl::Buffer mask;
    GrayImage sent_mask;
    cl::Buffer right{};
  };

  struct Run {
    std::vector<Frame> frames;
    std::vector<Step> steps;
    std::vector<Staging> staging;
    cl::Buffer records;
    GrayImage results;  ///< Pinned bytes, for the records.
    cl::Event uploaded;
    cl::Event finished;
    std::vector<Launch> launches;
  };

  void start(const Frame& first) {
    validate_frame_size(first.image.width, first.image.height);
    size_ = {first.image.width, first.image.height};
    const auto [width, height] = is_spherical(cameras.camera) ? charts_size(size_[0], size_[1]) : size_;
    settings_ = plan_settings(options_, width, height);
    if (cameras.right)
      settings_.right_level = std::min(settings_.descriptor_level + 1, levels_needed(settings_) - 1);
    const int wanted = options_.run_length > 0 ? options_.run_length
                                               : plan_run_length(settings_, program_.shape.vector == 1);
    run_length_ =
        options_.live ? 1 : fit_run_length(device->impl().limits, settings_, wanted, device->info().name);
    kernels_ =
        std::make_unique<Kernels>(device->impl(), program_, compute_, settings_,
                                  initial_tracks(settings_.slots, first.image, options_.seeds, first.index));
    assembler_ =
        std::make_unique<RunAssembler>(ShotSplitter({settings_.slots, assign_seed_ids(options_.seeds)},
                                                    first.image.width, first.image.height),
                                       options_.assembles_in_background);
    if (cameras.right) {
      kernels_->set_up_stereo(device->impl().rig_program(program_.shape, options_.window),
                              *make_epipolar_table(cameras.camera, *cameras.right));
    } else if (is_spherical(cameras.camera)) {
      const float2 per_radian{{static_cast<float>(cameras.camera.fx), static_cast<float>(cameras.camera.fy)}};
      kernels_->set_up_sphere(device->impl().rig_program(program_.shape, options_.window),
                              {per_radian, size_[0], size_[1]});
    }
  }

  void check_size(const Frame& frame, const GrayImage& image, const char* what) const {
    if (!image.empty() && std::array{image.width, image.height} == size_) return;
    throw InputError(fmt::format("{} {} is {}x{}, but the clip is {}x{}", what, frame.index, image.width,
                                 image.height, size_[0], size_[1]));
  }

  void upload(Frame pushed, Run& run) {
    const std::size_t place = run.frames.size();
    const Frame& frame = run.frames.emplace_back(std::move(pushed));
    const std::size_t bytes = frame.image.size();
    if (place == run.staging.size())
      run.staging.push_back({{device->impl().context, CL_MEM_READ_ONLY, bytes + frame_guard}, {}, {}});
    Staging& staging = run.staging[place];
    if (!frame.mask.empty() && frame.mask.pixels != staging.sent_mask.pixels) {
      if (staging.mask() == nullptr) staging.mask = {device->impl().context, CL_MEM_READ_ONLY, bytes};
      staging.sent_mask = frame.mask;
      uploads_.enqueueWriteBuffer(staging.mask, CL_FALSE, 0, bytes, frame.mask.pixels.get());
    }
    if (!frame.right.empty()) {
      if (staging.right() == nullptr)
        staging.right = {device->impl().context, CL_MEM_READ_ONLY, bytes + frame_guard};
      uploads_.enqueueWriteBuffer(staging.right, CL_FALSE, 0, bytes, frame.right.pixels.get());
    }
    uploads_.enqueueWriteBuffer(staging.image, CL_FALSE, 0, bytes, frame.image.pixels.get(), nullptr,
                                &run.uploaded);
    uploads_.flush();

    Step step{{}, frame.index, ring_, !frame.mask.empty(), static_cast<int>(place) * settings_.slots};
    if (const Level& charts = settings_.levels[0]; is_spherical(cameras.camera)) {
      step.picture = {{0, 0, static_cast<float>(charts.width - 1), static_cast<float>(charts.height - 1)}};
    } else {
      std::ranges::copy(letterbox_.update(frame.image), step.picture.s);
    }
    run.steps.push_back(step);
    ring_ = (ring_ + 1) % PYRAMID_RING;
  }

  void submit(Run& run) {
    if (run.frames.empty()) return;
    const int frame_bytes = settings_.slots * static_cast<int>(sizeof(Record));
    if (run.results.empty()) run.results = device->allocator()(frame_bytes, run_length_);
    if (run.records() == nullptr)
      run.records = {device->impl().context, CL_MEM_WRITE_ONLY, run.results.size()};
    const std::vector<cl::Event> uploaded = {run.uploaded};
    compute_.enqueueBarrierWithWaitList(&uploaded);
    for (std::size_t i = 0; i < run.steps.size(); ++i) {
      const Staging& staging = run.staging[i];
      kernels_->enqueue(run.steps[i], staging.image, run.steps[i].masked ? staging.mask : staging.image,
                        run.records, options_.profile ? &run.launches : nullptr);
      if (!run.frames[i].right.empty()) kernels_->enqueue_right(staging.right, run.records);
    }
    compute_.enqueueReadBuffer(run.records, CL_FALSE, 0, run.frames.size() * frame_bytes,
                               run.results.pixels.get(), nullptr, &run.finished);
    compute_.flush();
  }

  void note_latest(const Frame& frame, const Record* records) {
    latest = {frame.index, frame.time, (records[0].flags & RECORD_CUT) != 0, {}, {}};
    for (int slot = 0; slot < settings_.slots; ++slot) {
      const Record& record = records[slot];
      const std::int64_t id = slot < settings_.seeds ? slot : std::int64_t{settings_.seeds} + record.id;
      if (!(record.flags & RECORD_OBSERVED)) continue;
      latest.observations.push_back({id, record.x, record.y});
      if (record.right_x > 0) latest.right.push_back({id, record.right_x, record.right_y});
      if (record.flags & RECORD_DESCRIBED)
        latest.descriptors.push_back({id, std::bit_cast<Descriptor>(record.descriptor)});
    }
    std::ranges::sort(latest.observations, {}, &Observation::track_id);
    std::ranges::sort(latest.right, {}, &Observation::track_id);
    std::ranges::sort(latest.descriptors, {}, &TrackDescriptor::track_id);
  }

  void collect(Run& run, std::vector<FrameTracks>& done) {
    if (run.frames.empty()) return;
    run.finished.wait();
    has_run = true;
    if (options_.live) note_latest(run.frames.back(), reinterpret_cast<const Record*>(run.results.row(0)));
    assembler_->add(run.frames, run.results, done);
    for (const auto& [kernel, event] : run.launches) {
      const cl_ulong begin = event.getProfilingInfo<CL_PROFILING_COMMAND_START>();
      kernel_seconds[kernel] +=
          1e-9 * static_cast<double>(event.getProfilingInfo<CL_PROFILING_COMMAND_END>() - begin);
    }
    run.frames.clear();
    run.steps.clear();
    run.launches.clear();
  }

  TrackerOptions options_;
  Program program_;
  cl::CommandQueue uploads_;
  cl::CommandQueue compute_;
  std::array<int, 2> size_{};  ///< Of a frame.
  Settings settings_{};
  std::unique_ptr<Kernels> kernels_;  ///< Both are there from the first frame on.
  std::unique_ptr<RunAssembler> assembler_;
  Letterbox letterbox_;
  std::array<Run, 2> runs_;
  int filling_ = 0;
  int run_length_ = 0;
  int ring_ = 0;
};

Tracker::Tracker(const std::shared_ptr<TrackerDevice>& device, const TrackerOptions& options) {
  validate_seeds(options.seeds);
  try {
    impl_ = std::make_unique<Impl>(device, options);
  } catch (const cl::Error& error) {
    device->impl().fail(error);
  }
}

Tracker::~Tracker() = default;

ImageAllocator Tracker::allocator() const {
  return impl_->device->allocator();
}

void Tracker::set_cameras(const CameraSetup& setup) {
  impl_->cameras = setup;
}

std::vector<FrameTracks> Tracker::push(Frame frame) try {
  std::vector<FrameTracks> done;
  impl_->push(std::move(frame), done);
  return done;
} catch (const cl::Error& error) {
  impl_->device->impl().fail(error);
}

std::vector<FrameTracks> Tracker::finish() try {
  std::vector<FrameTracks> done;
  impl_->finish(done);
  return done;
} catch (const cl::Error& error) {
  impl_->device->impl().fail(error);
}

const FrameTracks& Tracker::latest() const {
  return impl_->latest;
}

bool Tracker::has_run() const {
  return impl_->has_run;
}

std::map<std::string, double> Tracker::kernel_seconds() const {
  return impl_->kernel_seconds;
}

}  // namespace lktrack::tracking
