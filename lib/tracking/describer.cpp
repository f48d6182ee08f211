#include "tracking/describer.hpp"

#include <algorithm>
#include <cstring>

#include "core/hamming.hpp"
#include "tracking/kernels.hpp"
#include "tracking/plan.hpp"

namespace lktrack::tracking {

struct Describer::OnDevice {
  std::vector<Record> report(const GrayImage& image, const std::vector<Track>& tracks) try {
    std::vector<Record> results(tracks.size());
    if (tracks.empty()) return results;
    queue.enqueueWriteBuffer(frame, CL_TRUE, 0, image.size(), image.pixels.get());
    kernels.enqueue_known(frame, tracks, records);
    queue.enqueueReadBuffer(records, CL_TRUE, 0, results.size() * sizeof(Record), results.data());
    return results;
  } catch (const cl::Error& error) {
    device->impl().fail(error);
  }

  std::shared_ptr<TrackerDevice> device;
  cl::CommandQueue queue;
  Kernels kernels;
  cl::Buffer frame, records;
};

Describer::Describer(const TrackerOptions& options, int width, int height, int most_points)
    : options_(options), width_(width), height_(height), most_points_(most_points) {
  validate_frame_size(width, height);
}

Describer::~Describer() = default;

void Describer::open(const std::shared_ptr<TrackerDevice>& device) try {
  on_device_.reset();
  TrackerDevice::Impl& impl = device->impl();
  Settings settings = plan_settings(options_, width_, height_);
  settings.slots = std::max(most_points_, 1);
  const cl::CommandQueue queue(impl.context, impl.device);
  on_device_ = std::make_unique<OnDevice>(
      OnDevice{device,
               queue,
               {impl, impl.program(options_.window), queue, settings, std::vector<Track>(settings.slots)},
               {impl.context, CL_MEM_READ_ONLY, static_cast<std::size_t>(width_) * height_ + frame_guard},
               {impl.context, CL_MEM_WRITE_ONLY, settings.slots * sizeof(Record)}});
} catch (const cl::Error& error) {
  device->impl().fail(error);
}

void Describer::describe(const GrayImage& image, FrameTracks& frame) {
  std::vector<Track> due;
  std::vector<std::int64_t> ids;
  for (const Observation& seen : frame.observations) {
    const Look& look = looks_[seen.track_id];
    // The kernel reads around a point unchecked, and a file may put one anywhere.
    const bool is_inside = seen.x >= -1 && seen.y >= -1 && seen.x <= static_cast<float>(width_) &&
                           seen.y <= static_cast<float>(height_);
    if (look.observations % DESCRIPTOR_PERIOD != 0 || !is_inside) continue;
    Track& track = due.emplace_back();
    track.state = SLOT_SEEN;
    track.position = {{seen.x, seen.y}};
    track.age = look.observations - 1;
    std::memcpy(track.descriptor, look.bits.data(), sizeof(Descriptor));
    ids.push_back(seen.track_id);
  }
  const std::vector<Record> records = on_device_->report(image, due);

  constexpr int unlike_bits = 80;  // Unrelated patches differ in about half of the 256.
  for (std::size_t i = 0; i < records.size(); ++i) {
    Look& look = looks_[ids[i]];
    compared_ += look.observations > 0;
    if (!(records[i].flags & RECORD_DESCRIBED)) continue;
    const Descriptor before = look.bits;
    std::memcpy(look.bits.data(), records[i].descriptor, sizeof(Descriptor));
    unlike_ += look.observations > 0 && hamming(before, look.bits) > unlike_bits;
    frame.descriptors.push_back({ids[i], look.bits});
  }
  for (const Observation& seen : frame.observations) ++looks_[seen.track_id].observations;
}

}  // namespace lktrack::tracking
