#include "pipeline/stereo/pair_check.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/errors.hpp"
#include "geometry/stereo.hpp"
#include "math/statistics.hpp"
#include "scene/map.hpp"
#include "tracking/options.hpp"
#include "video/demux/input_file.hpp"

namespace lktrack::pipeline {
namespace {

constexpr std::size_t matches_sampled = 24;  // In each frame.
constexpr std::size_t most_misses = 50'000;
/// A sound pair matches over half of its tracks. Repeated texture gives an unsound one up to a tenth.
constexpr double poor_match_share = 0.25, least_match_share = 0.1;

const Observation* observation_of(const std::vector<Observation>& observations, std::int64_t id) {
  const auto found = std::ranges::lower_bound(observations, id, {}, &Observation::track_id);
  return found != observations.end() && found->track_id == id ? &*found : nullptr;
}

}  // namespace

PairCheck::PairCheck(const JobOptions& job, const Camera& left, const RigCamera& right)
    : left_name_(job.rig.right.empty() ? "the left pictures" : video::display_name(job.input)),
      right_name_(job.rig.right.empty() ? "the right pictures" : video::display_name(job.rig.right)),
      left_(left),
      right_(right) {}

void PairCheck::add(const Frame& frame) {
  if (!frame.right.empty()) lag_.add(frame);
}

void PairCheck::add(const FrameTracks& frame) {
  sample(frame.observations);
  previous_ = std::move(current_.observations);
  current_.observations = frame.observations;
  current_.right = frame.right;
  current_.frame = frame.frame;
  if (frames_ < next_check_) return;
  next_check_ *= 4;
  refuse_clear_faults();
}

void PairCheck::sample(const std::vector<Observation>& next) {
  const FrameTracks& frame = current_;
  if (frame.observations.empty()) return;
  const RigCamera other_way{left_, inverse(right_.cam_from_body)};
  const double tolerance = 1.5 * scene::pixel_unit(left_);
  const std::size_t stride = frame.right.size() / matches_sampled + 1;
  const auto weight = static_cast<double>(stride);
  double fitting = 0, only_as_given = 0, only_swapped = 0;
  for (std::size_t i = frames_ % stride; i < frame.right.size(); i += stride) {
    const Observation* seen = observation_of(frame.observations, frame.right[i].track_id);
    if (seen == nullptr) continue;
    const Vec2d in_right{frame.right[i].x, frame.right[i].y};
    const auto point = geometry::stereo_point(left_, right_, {seen->x, seen->y}, in_right);
    const auto swapped = geometry::stereo_point(right_.camera, other_way, {seen->x, seen->y}, in_right);
    const bool fits = point && point->fits(tolerance), fits_swapped = swapped && swapped->fits(tolerance);
    if (fits) fitting += weight;
    if (fits != fits_swapped) (fits ? only_as_given : only_swapped) += weight;

    const Observation* before = observation_of(previous_, seen->track_id);
    const Observation* after = observation_of(next, seen->track_id);
    if (!point || before == nullptr || after == nullptr || misses_.size() == most_misses) continue;
    const auto earlier = geometry::stereo_point(left_, right_, {before->x, before->y}, in_right);
    const auto later = geometry::stereo_point(left_, right_, {after->x, after->y}, in_right);
    const double change = earlier && later ? (later->off_line - earlier->off_line) / 2 : 0;
    if (std::abs(change) > tolerance / 5)
      misses_.push_back({static_cast<float>(point->off_line), static_cast<float>(change)});
  }
  const auto tracks = static_cast<double>(frame.observations.size());
  ++frames_;
  if (fitting < poor_match_share * tracks) poor_frames_.push_back(frame.frame);
  swapped_frames_ +=
      only_swapped * tracking::tracks_per_swap_probe > std::max(only_as_given, poor_match_share * tracks) ? 1
                                                                                                          : 0;
  tracks_ += tracks;
  fitting_ += fitting;
}

/// If the right picture is δ frames later, it fits where the left track will be by then: distance + δ·change
/// is the calibration's own error. That line is fitted under a Cauchy loss, and must explain most of the
/// spread.
std::optional<double> PairCheck::lead_from_misses() const {
  constexpr std::size_t fewest = 100;
  constexpr int rounds = 12;
  constexpr double unexplained_share = 0.6;
  if (misses_.size() < fewest) return {};
  const std::vector<Miss> misses = evenly_sampled(misses_, 4000);
  std::vector<double> sizes(misses.size());
  std::ranges::transform(misses, sizes.begin(), &Miss::distance);
  Vec2d line{median(sizes), 0};
  double first_spread = 0, spread = 0;
  for (int round = 0; round < rounds; ++round) {
    std::ranges::transform(misses, sizes.begin(), [&](const Miss& miss) {
      return std::abs(miss.distance - line[0] + line[1] * miss.change);
    });
    spread = median(sizes) + 0.01;
    if (round == 0) first_spread = spread;
    Mat2d normal;
    Vec2d pull;
    for (std::size_t i = 0; i < misses.size(); ++i) {
      const Vec2d row{1, -misses[i].change};
      const double weight = 1 / (1 + std::pow(sizes[i] / (2 * spread), 2));
      normal += weight * row * transpose(row);
      pull += weight * misses[i].distance * row;
    }
    if (!solve_positive_definite(normal, pull, line)) return {};
  }
  return spread < unexplained_share * first_spread ? std::optional(line[1]) : std::nullopt;
}

bool PairCheck::has_many_poor_frames() const {
  return std::ssize(poor_frames_) > std::min(std::max<std::int64_t>(frames_ / 10, 4), frames_ / 2);
}

std::string PairCheck::lead_in_words(double frames) const {
  return fmt::format("{} and {} are not synchronised: the {} side is about {:.{}f} frames ahead", left_name_,
                     right_name_, frames > 0 ? "right" : "left", std::abs(frames),
                     std::abs(frames) < 2 ? 1 : 0);
}

void PairCheck::refuse_clear_faults() const {
  std::optional<double> lead = lead_from_misses();
  // Clips that are far apart in time fit that way too, but only now and then.
  if (4 * swapped_frames_ > 3 * frames_ && !lead) {
    throw InputError(
        fmt::format("{} and {} seem to be swapped: they fit the calibration only the other way round; "
                    "exchange the two sides",
                    left_name_, right_name_));
  }
  if (!lead && has_many_poor_frames()) lead = lag_.lead(poor_frames_);
  if (lead && std::abs(*lead) >= 0.5)
    throw InputError(lead_in_words(*lead) + "; cut as many from the start of the other side");
}

void PairCheck::close() {
  sample({});
  refuse_clear_faults();
  if (fitting_ >= least_match_share * tracks_) return;
  throw InputError(fmt::format(
      "only {:.0f}% of the tracks of {} are found in {} where the calibration allows; check that it "
      "is this pair's, that a pair with --baseline is rectified, and that the clips start together",
      100 * fitting_ / tracks_, left_name_, right_name_));
}

void PairCheck::add_doubts(JobReport& report) const {
  if (has_many_poor_frames()) {
    report.warnings.push_back(fmt::format("in {} of {} frames, few tracks of {} are found in {}",
                                          poor_frames_.size(), frames_, left_name_, right_name_));
  }
  constexpr double harmless_lead = 0.05;
  const double lead = lead_from_misses().value_or(0);
  if (std::abs(lead) < harmless_lead || !report.solution) return;
  Solution& solution = *report.solution;
  for (Segment& segment : solution.segments) {
    segment.reasons.push_back({"unsynchronised",
                               lead_in_words(lead) + ", which bends the scale; trigger both cameras together",
                               segment.first_frame, segment.last_frame});
    segment.verdict = std::max(segment.verdict, Verdict::doubtful);
    solution.reasons.push_back(segment.reasons.back());
    solution.verdict = std::max(solution.verdict, Verdict::doubtful);
  }
}

}  // namespace lktrack::pipeline
