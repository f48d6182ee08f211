// The packed form is columns of variable-length integers, in the order in which tracks.js reads them.

#include "export/report/held_tracks.hpp"

#include <zlib.h>

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <utility>

namespace lktrack::exports {
namespace {

/// Bounds the memory, here and in the browser, where positions compress well.
constexpr std::size_t most_held_positions = 5'000'000;
constexpr std::size_t worst_tracks_held = 500;

/// Seven bits a byte, lowest first.
void put_count(std::string& column, std::uint64_t value) {
  for (; value >= 128; value >>= 7) column += static_cast<char>(value | 128);
  column += static_cast<char>(value);
}

/// 0, −1, 1, −2, … become 0, 1, 2, 3, …
void put_signed(std::string& column, std::int64_t value) {
  put_count(column,
            value < 0 ? 2 * static_cast<std::uint64_t>(-value) - 1 : 2 * static_cast<std::uint64_t>(value));
}

std::string deflated(std::string bytes) {
  z_stream stream{};
  // Noise has no repeats to find, so matching only runs is faster and no larger.
  if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS, 8, Z_RLE) != Z_OK)
    throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> closer(&stream, deflateEnd);
  std::string packed(deflateBound(&stream, bytes.size()), 0);
  stream.next_in = reinterpret_cast<Bytef*>(bytes.data());
  stream.avail_in = static_cast<uInt>(bytes.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  if (deflate(&stream, Z_FINISH) != Z_STREAM_END) throw std::logic_error("zlib exceeded its own bound");
  packed.resize(stream.total_out);
  return packed;
}

}  // namespace

HeldTracks::HeldTracks(const Solution& solution) {
  for (const TrackResidual& row : solution.residuals) {
    Track& measured = track(row.track_id);
    measured.role = row.role;
    if (row.role != TrackRole::unused) measured.rmse = row.rmse;
  }
  if (solution.residuals.empty()) {
    for (const SolvedLandmark& point : solution.landmarks) {
      for (const std::int64_t id : point.track_ids) track(id).rmse = point.rmse;
    }
  }
  std::vector<std::pair<double, std::int64_t>> worst;
  for (const auto& [id, each] : tracks_) {
    if (each.rmse && !std::isnan(*each.rmse)) worst.emplace_back(-*each.rmse, id);
  }
  std::ranges::sort(worst);
  for (std::size_t i = 0; i < std::min(worst.size(), worst_tracks_held); ++i)
    track(worst[i].second).rank = 1e-9 * i;
}

HeldTracks::Track& HeldTracks::track(std::int64_t id) {
  const auto [place, is_new] = tracks_.try_emplace(id);
  // Multiples of the golden ratio spread evenly over any range of ids.
  if (is_new)
    place->second.rank = ((static_cast<std::uint64_t>(id) + 1) * 0x9e3779b97f4a7c15 >> 11) * 0x1p-53;
  return place->second;
}

void HeldTracks::add(const FrameTracks& frame, bool is_shown) {
  for (const Observation& seen : frame.observations) {
    Track& each = track(seen.track_id);
    if (each.observations++ == 0) each.first_frame = frame.frame;
    each.last_frame = frame.frame;
    if (!is_shown || each.rank >= share_) continue;
    std::vector<Run>& runs = each.runs;
    if (runs.empty() || runs.back().start + std::ssize(runs.back().pixels) != shown_frames_)
      runs.push_back({shown_frames_, {}});
    runs.back().pixels.push_back({seen.x, seen.y});
    ++positions_;
  }
  shown_frames_ += is_shown;
  while (positions_ > most_held_positions) thin(0.8);
}

void HeldTracks::thin(double factor) {
  share_ *= factor;
  for (auto& [id, each] : tracks_) {
    if (each.rank < share_) continue;
    for (const Run& run : std::exchange(each.runs, {})) positions_ -= run.pixels.size();
  }
}

std::string HeldTracks::encode_facts(std::span<const std::int64_t> ids, const Scene& scene,
                                     std::span<const Placement> placements) const {
  std::string id_steps, firsts, lengths, observations, errors, roles, segments, points;
  std::int64_t last_id = 0, last_first = 0;
  for (const std::int64_t id : ids) {
    const Track& each = tracks_.at(id);
    put_count(id_steps, id - std::exchange(last_id, id));
    put_signed(firsts, each.first_frame - std::exchange(last_first, each.first_frame));
    put_count(lengths, each.last_frame - each.first_frame);
    put_count(observations, each.observations);
    // In these three, 0 stands for none.
    put_count(errors, each.rmse ? 1 + std::llround(100 * std::fmin(*each.rmse, 1e6)) : 0);
    put_count(roles, each.role ? 1 + static_cast<int>(*each.role) : 0);
    const std::optional<std::size_t> point = scene.point_of(id);
    put_count(segments, point ? 1 + scene.solution.landmarks[*point].segment : 0);
    if (!point) continue;
    const SolvedLandmark& landmark = scene.solution.landmarks[*point];
    for (const double value : placements[landmark.segment].place(landmark.position).values)
      put_signed(points, std::llround(1e6 * value));
  }
  return id_steps + firsts + lengths + observations + errors + roles + segments + points;
}

/// A position is stored as its second difference in time, less the frame's mean one, which is the camera's
/// shake. The differences are of rounded positions, so no error builds up.
std::string HeldTracks::encode_positions(std::span<const std::int64_t> ids, int steps) const {
  const auto for_each_difference = [&](const auto& visit) {
    for (const std::int64_t id : ids) {
      for (const Run& run : tracks_.at(id).runs) {
        std::array<std::int64_t, 2> last{}, velocity{};
        for (std::size_t age = 0; age < run.pixels.size(); ++age) {
          for (int axis = 0; axis < 2; ++axis) {
            const std::int64_t value = std::llround(run.pixels[age][axis] * steps);
            visit(age, 2 * (run.start + age) + axis, value - last[axis] - velocity[axis]);
            if (age > 0) velocity[axis] = value - last[axis];
            last[axis] = value;
          }
        }
      }
    }
  };
  std::string counts, starts, lengths, shakes, beginnings, rests;
  int last_start = 0;
  for (const std::int64_t id : ids) {
    put_count(counts, tracks_.at(id).runs.size());
    for (const Run& run : tracks_.at(id).runs) {
      put_signed(starts, run.start - std::exchange(last_start, run.start));
      put_count(lengths, run.pixels.size());
    }
  }
  std::vector<std::int64_t> shake(2 * shown_frames_), terms(shake.size());
  for_each_difference([&](std::size_t age, std::size_t slot, std::int64_t difference) {
    if (age < 2) return;
    shake[slot] += difference;
    ++terms[slot];
  });
  for (std::size_t slot = 0; slot < shake.size(); ++slot) {
    if (terms[slot] > 0) shake[slot] = std::llround(static_cast<double>(shake[slot]) / terms[slot]);
    put_signed(shakes, shake[slot]);
  }
  for_each_difference([&](std::size_t age, std::size_t slot, std::int64_t difference) {
    put_signed(age < 2 ? beginnings : rests, age < 2 ? difference : difference - shake[slot]);
  });
  return counts + starts + lengths + shakes + beginnings + rests;
}

PackedTracks HeldTracks::pack(const Scene& scene, std::span<const Placement> placements,
                              std::size_t most_bytes) {
  // Precision gives way before any track does.
  for (int steps = 8;; steps = 4) {
    std::vector<std::int64_t> ids;
    for (const auto& [id, each] : tracks_) {
      if (!each.runs.empty()) ids.push_back(id);
    }
    std::ranges::sort(ids);
    std::string bytes = deflated(encode_facts(ids, scene, placements) + encode_positions(ids, steps));
    if (bytes.size() <= most_bytes || ids.size() <= 1) return {std::move(bytes), ids.size(), steps};
    if (steps == 4) thin(0.95 * most_bytes / bytes.size());
  }
}

}  // namespace lktrack::exports
