#include "pipeline/memory_claim.hpp"

#include <fmt/format.h>
#include <malloc.h>

#include <algorithm>
#include <mutex>
#include <thread>

#include "core/errors.hpp"
#include "tracking/footprint.hpp"

namespace lktrack::pipeline {
namespace {

constexpr std::int64_t megabyte = 1'000'000;
/// malloc reserves 64 MiB of address space for each thread's arena. They get one part in this many.
constexpr std::int64_t arenas_share = 16;

struct Claims {
  std::mutex mutex;
  std::int64_t bytes = 0;
};

Claims& all_claims() {
  static Claims claims;
  return claims;
}

/// The process as its first job found it, with PoCL 3 compiling the kernels, and with the threads of all
/// stages. What later jobs find in use is mostly theirs to use again.
MemoryUse base_memory() {
  static const MemoryUse first = memory_use();
  const MemoryUse now = memory_use();
  const std::int64_t threads = 44 * megabyte * std::thread::hardware_concurrency();
  return {std::min(first.address_space, now.address_space) + 640 * megabyte + threads,
          std::min(first.data, now.data) + 200 * megabyte + threads,
          std::min(first.resident, now.resident) + 200 * megabyte};
}

bool is_address_space(const MemoryLimit& limit) {
  return limit.measure == &MemoryUse::address_space;
}

}  // namespace

MemoryClaim::MemoryClaim(const JobOptions& options, const JobHooks& hooks, std::vector<MemoryLimit> limits)
    : options_(options), hooks_(hooks), limits_(std::move(limits)), base_(base_memory()) {
  const auto space = std::ranges::find_if(limits_, is_address_space);
  if (space == limits_.end()) return;
  const std::int64_t arenas = 1 + space->bytes / arenas_share / (64 << 20);
  const std::int64_t usual_arenas = std::int64_t{8} * std::thread::hardware_concurrency();
  if (arenas < usual_arenas) mallopt(M_ARENA_MAX, static_cast<int>(arenas));
}

MemoryClaim::~MemoryClaim() {
  const std::lock_guard lock(all_claims().mutex);
  all_claims().bytes -= taken_;
}

std::int64_t MemoryClaim::room(const MemoryLimit& limit) const {
  return limit.bytes - (is_address_space(limit) ? limit.bytes / arenas_share : 0) - base_.*limit.measure;
}

const MemoryLimit& MemoryClaim::tightest() const {
  return *std::ranges::min_element(limits_, {}, [&](const MemoryLimit& limit) { return room(limit); });
}

bool MemoryClaim::is_scarce() const {
  return !limits_.empty() && room(tightest()) < 2000 * megabyte;  // Enough to decode any first picture.
}

std::int64_t MemoryClaim::need(const Frames& frames, bool gpu) const {
  const tracking::Footprint tracker =
      tracking::plan_footprint(options_.tracker, frames.width, frames.height, frames.count, gpu);
  return frames.supply_bytes +
         (options_.rig.is_stereo() ? 2 : 1) * (tracker.host + (gpu ? 0 : tracker.device));
}

bool MemoryClaim::tracks_on_discrete_gpu() const {
  const tracking::OpenClDeviceInfo device =
      tracking::choose_opencl_device(tracking::list_opencl_devices(), options_.tracker_device);
  return device.type == tracking::OpenClDeviceInfo::Type::gpu && !device.integrated;
}

std::int64_t MemoryClaim::take(const Frames& frames, std::int64_t wanted) {
  if (limits_.empty()) return wanted;
  const std::int64_t all = room(tightest());
  std::int64_t bytes = need(frames, false);
  // Asking for the device starts the drivers, so it is done only where it matters and they fit.
  if (bytes > all && all > 0 && tracks_on_discrete_gpu()) bytes = need(frames, true);
  if (bytes > all) refuse(frames, bytes);

  const std::lock_guard lock(all_claims().mutex);
  const std::int64_t spare = all - bytes - (hooks_.waits_for_memory ? all_claims().bytes : 0);
  if (spare < 0)
    throw DeviceMemoryError(fmt::format("{} does not fit in memory beside the other clips", frames.name));
  const std::int64_t granted = std::min(wanted, spare / 2);  // The solver grows into the other half.
  taken_ += bytes + granted;
  all_claims().bytes += bytes + granted;
  return granted;
}

void MemoryClaim::refuse(const Frames& frames, std::int64_t bytes) const {
  const MemoryLimit& limit = tightest();
  std::int64_t total = base_.*limit.measure + bytes;
  if (is_address_space(limit)) total += total / (arenas_share - 1);
  // Rounded up with some to spare, since the process does not start at quite the same size twice.
  const std::int64_t figure = (total / (10 * megabyte) + 2) * 10;
  throw DeviceError(
      fmt::format("tracking {} at {}x{} needs about {} MB of memory, but {} allows {} MB; give it more{}",
                  frames.name, frames.width, frames.height, figure, limit.name, limit.bytes / megabyte,
                  room(limit) > 100 * megabyte ? ", or scale the frames down" : ""));
}

void MemoryClaim::blame_a_limit() const {
  // The other limits never make an allocation fail.
  if (limits_.empty() || tightest().measure == &MemoryUse::resident) return;
  throw DeviceMemoryError(fmt::format("out of memory: the job needs more than the {} MB that {} allows",
                                      tightest().bytes / megabyte, tightest().name));
}

}  // namespace lktrack::pipeline
