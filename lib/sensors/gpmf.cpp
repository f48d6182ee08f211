// GoPro's metadata format. A payload holds about a second of each sensor, as nested entries: a key of four
// letters, a type, the size of a sample, their count, and big-endian values padded to 32 bits. A device
// (DEVC) holds streams (STRM), in which the samples follow the entries that describe them.

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "sensors/formats.hpp"

namespace lktrack::sensors {
namespace {

struct Damaged : std::exception {};

struct Klv {
  std::string_view key;
  char type = 0;  ///< 0 for nested entries, and `?` for the structure that the stream's TYPE spells.
  std::size_t sample_size = 0;
  std::string_view data;
};

std::uint64_t big_endian(std::string_view bytes) {
  std::uint64_t value = 0;
  for (const unsigned char byte : bytes) value = value << 8 | byte;
  return value;
}

std::vector<Klv> entries_in(std::string_view bytes) {
  std::vector<Klv> entries;
  while (bytes.size() >= 8 && bytes[0] != 0) {
    const std::size_t sample_size = big_endian(bytes.substr(5, 1)),
                      size = sample_size * big_endian(bytes.substr(6, 2));
    if (size > bytes.size() - 8) throw Damaged();
    entries.push_back({bytes.substr(0, 4), bytes[4], sample_size, bytes.substr(8, size)});
    bytes.remove_prefix(std::min(8 + (size + 3) / 4 * 4, bytes.size()));
  }
  return entries;
}

/// Removes one value from the front.
double take_value(char type, std::string_view& bytes) {
  constexpr std::string_view types = "bBsSlLjJfd";
  constexpr std::array<std::size_t, types.size()> sizes = {1, 1, 2, 2, 4, 4, 8, 8, 4, 8};
  const std::size_t kind = types.find(type);
  if (kind == std::string_view::npos || bytes.size() < sizes[kind]) throw Damaged();
  const std::uint64_t bits = big_endian(bytes.substr(0, sizes[kind]));
  bytes.remove_prefix(sizes[kind]);
  if (type == 'f') return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  if (type == 'd') return std::bit_cast<double>(bits);
  if (kind % 2 == 1) return static_cast<double>(bits);
  const std::size_t unused = 64 - 8 * sizes[kind];
  return static_cast<double>(static_cast<std::int64_t>(bits << unused) >> unused);
}

/// One payload's samples of one sensor.
struct Batch {
  const TimedBytes* payload = nullptr;
  std::optional<double> stamp{};  ///< Of the first sample, on the camera's clock.
  double lock = 3;                ///< Of GPS: 0, 2 or 3 dimensions.
  std::vector<std::vector<double>> samples{};
};

std::optional<Batch> batch_in_stream(std::string_view stream, std::string_view key, std::size_t width) {
  const std::vector<Klv> entries = entries_in(stream);
  if (std::ranges::count(entries, key, &Klv::key) == 0) return {};
  Batch batch;
  std::vector<double> divisors;
  std::string_view structure;
  for (auto [name, type, sample_size, data] : entries) {
    if (name == "TYPE") structure = data.substr(0, data.find('\0'));
    if (name == "STMP") batch.stamp = take_value(type, data) / 1e6;
    if (name == "GPSF") batch.lock = take_value(type, data);
    while (name == "SCAL" && !data.empty()) divisors.push_back(take_value(type, data));
    for (; name == key && !data.empty(); data.remove_prefix(sample_size)) {
      if (type == '?' && structure.size() < width) throw Damaged();
      std::string_view bytes = data.substr(0, sample_size);
      std::vector<double>& sample = batch.samples.emplace_back(width);
      for (std::size_t i = 0; i < width; ++i) {
        sample[i] = take_value(type == '?' ? structure[i] : type, bytes);
        if (!divisors.empty()) sample[i] /= divisors[std::min(i, divisors.size() - 1)];
        if (!(std::abs(sample[i]) < 1e10)) throw Damaged();
      }
    }
  }
  if (batch.samples.empty() || !(std::abs(batch.stamp.value_or(0)) < 1e10)) return {};
  return batch;
}

/// From the first device that has the sensor, which is the camera itself.
std::optional<Batch> batch_in_payload(std::string_view payload, std::string_view key, std::size_t width) {
  for (const Klv& device : entries_in(payload)) {
    if (device.key != "DEVC") continue;
    for (const Klv& stream : entries_in(device.data)) {
      if (stream.key != "STRM") continue;
      if (std::optional<Batch> batch = batch_in_stream(stream.data, key, width)) return batch;
    }
  }
  return {};
}

class GpmfTrack {
 public:
  explicit GpmfTrack(std::span<const TimedBytes> payloads) : payloads_(payloads) {
    // SHUT has a sample for each frame, so its stamps tie the camera's clock to the video's.
    const std::vector<Batch> frames = batches("SHUT", 1);
    if (!frames.empty() && frames[0].stamp)
      video_start_ = frames[0].stamp.value_or(0) - frames[0].payload->time;
  }

  /// Calls visit(time in the video, the sample's first `width` values, its batch).
  template <class Visit>
  void for_each_sample(std::string_view key, std::size_t width, Visit visit) {
    const std::vector<Batch> all = batches(key, width);
    const std::vector<double> starts = start_times(all);
    double period = 0;
    for (std::size_t i = 0; i < all.size(); ++i) {
      const auto count = static_cast<double>(all[i].samples.size());
      if (i + 1 < all.size() && all[i + 1].payload == all[i].payload + 1) {
        period = (starts[i + 1] - starts[i]) / count;
      } else if (period <= 0) {
        period = all[i].payload->duration / count;
      }
      for (double k = 0; const std::vector<double>& sample : all[i].samples)
        visit(starts[i] + period * k++, sample, all[i]);
    }
  }

  void note_damage(const std::string& name, std::vector<std::string>& notes) const {
    if (first_damage_ == nullptr) return;
    notes.push_back(
        fmt::format("the GPMF track of {} is damaged at {:.1f} s, and what is damaged is left out", name,
                    first_damage_->time));
  }

 private:
  std::vector<Batch> batches(std::string_view key, std::size_t width) {
    std::vector<Batch> all;
    for (const TimedBytes& payload : payloads_) {
      try {
        if (std::optional<Batch> batch = batch_in_payload(payload.bytes, key, width))
          all.emplace_back(std::move(*batch)).payload = &payload;
      } catch (const Damaged&) {
        if (first_damage_ == nullptr) first_damage_ = &payload;
      }
    }
    return all;
  }

  std::vector<double> start_times(const std::vector<Batch>& all) const {
    std::vector<double> starts;
    if (all.empty()) return starts;
    const bool is_stamped =
        std::ranges::all_of(all, [](const Batch& batch) { return batch.stamp.has_value(); });
    const double origin = video_start_.value_or(all[0].stamp.value_or(0) - all[0].payload->time);
    for (const Batch& batch : all)
      starts.push_back(is_stamped ? batch.stamp.value_or(0) - origin : batch.payload->time);
    return is_stamped ? starts : at_even_rate(all, starts);
  }

  /// Before the HERO8 there are no stamps, and a payload's time is that of its first sample only to within a
  /// sample or two. The sensor's rate is even, so a line through those times is better, unless some are
  /// missing.
  static std::vector<double> at_even_rate(const std::vector<Batch>& all, const std::vector<double>& starts) {
    std::vector<Vec2d> terms;
    Matrix<double, 2, 2> normal;
    Vec2d right, line;
    for (double before = 0; const Batch& batch : all) {
      const Vec2d& term = terms.emplace_back(Vec2d{1, before});
      normal += term * transpose(term);
      right += starts[terms.size() - 1] * term;
      before += static_cast<double>(batch.samples.size());
    }
    if (all.size() < 3 || !solve_positive_definite(normal, right, line)) return starts;
    std::vector<double> even(starts.size());
    for (std::size_t i = 0; i < starts.size(); ++i) {
      even[i] = dot(terms[i], line);
      if (std::abs(even[i] - starts[i]) > 0.1) return starts;
    }
    return even;
  }

  std::span<const TimedBytes> payloads_;
  std::optional<double> video_start_;
  const TimedBytes* first_damage_ = nullptr;
};

/// The accelerometer may run at another rate than the gyro.
void add_forces(const std::vector<ImuSample>& forces, ImuLog& log) {
  log.has_force = forces.size() > 1;
  if (!log.has_force) return;
  std::size_t next = 1;
  for (ImuSample& sample : log.samples) {
    while (next + 1 < forces.size() && forces[next].time < sample.time) ++next;
    const ImuSample &before = forces[next - 1], &after = forces[next];
    const double share = (sample.time - before.time) / std::max(after.time - before.time, 1e-9);
    sample.force = before.force + std::clamp(share, 0.0, 1.0) * (after.force - before.force);
  }
}

}  // namespace

ImuLog parse_gpmf_imu(std::span<const TimedBytes> payloads, const std::string& name,
                      std::vector<std::string>& notes) {
  using Values = const std::vector<double>&;
  GpmfTrack track(payloads);
  ImuLog log{name};
  track.for_each_sample("GYRO", 3, [&](double time, Values rate, const Batch&) {
    log.samples.push_back({time, {rate[0], rate[1], rate[2]}, {}});
  });
  std::vector<ImuSample> forces;
  track.for_each_sample("ACCL", 3, [&](double time, Values force, const Batch&) {
    forces.push_back({time, {}, {force[0], force[1], force[2]}});
  });
  add_forces(forces, log);
  track.for_each_sample("IORI", 4, [&](double time, Values q, const Batch&) {
    const Quaterniond turn{q[0], q[1], q[2], q[3]};
    const bool is_later = log.stabiliser.empty() || time > log.stabiliser.back().time;
    if (is_later && std::abs(length(turn) - 1) < 0.1) log.stabiliser.push_back({time, unit(turn)});
  });
  track.note_damage(name, notes);
  return log;
}

GpsLog parse_gpmf_gps(std::span<const TimedBytes> payloads, const std::string& name,
                      std::vector<std::string>& notes) {
  using Values = const std::vector<double>&;
  GpmfTrack track(payloads);
  GpsLog log{name};
  // From the HERO11 on, each sample ends in its own lock.
  track.for_each_sample("GPS9", 9, [&](double time, Values fix, const Batch&) {
    if (fix[8] >= 3) log.fixes.push_back({time, {fix[0], fix[1], fix[2]}});
  });
  if (log.fixes.empty()) {
    track.for_each_sample("GPS5", 3, [&](double time, Values fix, const Batch& batch) {
      if (batch.lock >= 3) log.fixes.push_back({time, {fix[0], fix[1], fix[2]}});
    });
  }
  track.note_damage(name, notes);
  return log;
}

}  // namespace lktrack::sensors
