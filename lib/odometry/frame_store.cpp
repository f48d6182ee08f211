#include "odometry/frame_store.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <system_error>

#include "core/errors.hpp"

namespace lktrack {
namespace {

constexpr std::size_t max_unspilled_sightings = 1 << 20;

[[noreturn]] void fail_to_spool() {
  throw OutputError("cannot keep the solver's tracks in the temporary folder: " +
                    std::generic_category().message(errno) + "; point TMPDIR at a folder with room");
}

/// A file without a name, so that it cannot outlive the process. tmpfile would ignore TMPDIR.
std::FILE* open_spool_file() {
  std::error_code error;
  std::string name = std::filesystem::temp_directory_path(error) / "lktrack-XXXXXX";
  errno = error.value();
  const int descriptor = error ? -1 : mkstemp(name.data());
  if (descriptor < 0) fail_to_spool();
  unlink(name.c_str());
  std::FILE* file = fdopen(descriptor, "w+b");
  if (file == nullptr) fail_to_spool();
  return file;
}

}  // namespace

FrameStore::FrameStore(const OdometryOptions& options) : options_(options) {
  unspilled_.reserve(max_unspilled_sightings);
}

int FrameStore::track_of(std::int64_t id) const {
  const auto found = track_of_id_.find(id);
  return found == track_of_id_.end() ? -1 : found->second;
}

Sightings FrameStore::number_tracks(const std::vector<Observation>& observations) {
  Sightings sightings;
  sightings.reserve(observations.size());
  for (const Observation& seen : observations) {
    const auto [entry, is_new] = track_of_id_.try_emplace(seen.track_id, track_count());
    if (is_new) id_of_track_.push_back(seen.track_id);
    sightings.push_back({entry->second, seen.x, seen.y});
  }
  const auto by_track = [](const Sighting& a, const Sighting& b) { return a.track < b.track; };
  if (!std::is_sorted(sightings.begin(), sightings.end(), by_track))
    std::sort(sightings.begin(), sightings.end(), by_track);
  return sightings;
}

void FrameStore::add(const FrameTracks& frame) {
  Waiting next{frame.frame, frame.time, number_tracks(frame.observations)};
  if (has_current_) store_current(next);
  previous_ = std::move(current_);
  current_ = std::move(next);
  has_current_ = true;
}

void FrameStore::close() {
  if (has_current_) store_current({});
  has_current_ = false;
}

/// A track's velocity is the difference between its neighbours in time, or between itself and its only one.
void FrameStore::store_current(const Waiting& next) {
  struct Travel {
    int track;
    Vec2d pixels;
    double seconds = 0;
  };
  std::vector<Travel> travels;
  travels.reserve(current_.sightings.size());
  for (const Sighting& seen : current_.sightings) travels.push_back({seen.track, {}});
  for (const Waiting* other : std::initializer_list<const Waiting*>{&previous_, &next}) {
    const double sign = other == &next ? 1 : -1, seconds = sign * (other->time - current_.time);
    for_each_shared_track(travels, other->sightings, [&](Travel& travel, const Sighting& there) {
      const Sighting& here = current_.sightings[&travel - travels.data()];
      travel.pixels += sign * Vec2d{there.x - here.x, there.y - here.y};
      travel.seconds += seconds;
    });
  }
  if (unspilled_.size() + travels.size() > max_unspilled_sightings) spill();
  stored_.push_back(
      {current_.number, current_.time, spilled_ + std::ssize(unspilled_), static_cast<int>(travels.size())});
  const double extent =
      std::max((options_.readout_along_x ? options_.camera.width : options_.camera.height) - 1, 1);
  for (std::size_t i = 0; i < travels.size(); ++i) {
    Sighting seen = current_.sightings[i];
    const double delay =
        ((options_.readout_along_x ? seen.x : seen.y) / extent - 0.5) * (options_.readout_reversed ? -1 : 1);
    const Vec2d slip = travels[i].seconds > 1e-6 ? travels[i].pixels * (delay / travels[i].seconds) : Vec2d{};
    seen.slip_x = static_cast<float>(slip[0]);
    seen.slip_y = static_cast<float>(slip[1]);
    unspilled_.push_back(seen);
  }
}

void FrameStore::spill() {
  if (!file_) file_ = {open_spool_file(), [](std::FILE* file) { return std::fclose(file); }};
  if (std::fwrite(unspilled_.data(), sizeof(Sighting), unspilled_.size(), file_.get()) != unspilled_.size() ||
      std::fflush(file_.get()) != 0) {
    fail_to_spool();
  }
  spilled_ += std::ssize(unspilled_);
  unspilled_.clear();
}

Sightings FrameStore::sightings(int frame) const {
  const Stored& stored = stored_[frame];
  if (stored.offset >= spilled_) {
    const auto first = unspilled_.begin() + (stored.offset - spilled_);
    return {first, first + stored.count};
  }
  Sightings sightings(stored.count);
  constexpr auto size = static_cast<off_t>(sizeof(Sighting));
  if (pread(fileno(file_.get()), sightings.data(), stored.count * size, stored.offset * size) !=
      stored.count * size) {
    fail_to_spool();
  }
  return sightings;
}

double FrameStore::frame_period() const {
  const double span = size() > 1 ? time(size() - 1) - time(0) : 0;
  return span > 0 ? span / static_cast<double>(number(size() - 1) - number(0)) : 1.0 / 30;
}

}  // namespace lktrack
