#include "planar/alignment.hpp"

#include "core/thread_pool.hpp"
#include "planar/fit.hpp"
#include "planar/outline.hpp"

namespace lktrack::planar {
namespace {

/// In samples. A shorter blur changes a patch little, and a longer one leaves nothing of it.
constexpr double shortest_blur = 2, longest_blur = 10;

template <class Work>
void for_each_patch(std::size_t count, const Work& work) {
  constexpr int chunk = 32, threads = 8;  // A chunk takes about as long as waking a thread.
  ThreadPool::shared().for_each_range(static_cast<int>(count), chunk, threads, [&](int first, int end) {
    for (int i = first; i < end; ++i) work(i);
  });
}

double corner_deviation(const Fit& fit, const Quad& corners, const Homography& pose, const Lens& lens) {
  double variance = 0;
  for (const Point& corner : corners) {
    const cv::Matx22d d_pixel = lens.d_pixel_d_ideal(transfer(pose, corner)) * jacobian(pose, corner);
    variance += cv::trace(d_pixel * fit.covariance_at(corner) * d_pixel.t()) / 4;
  }
  return variance > 0 ? std::sqrt(variance) : std::numeric_limits<double>::infinity();
}

/// From 0 to 1, by how many of its visible neighbours agree. What is really seen comes in regions, and
/// a lone match far from them is chance, with the leverage to bend the whole plane.
double company(std::size_t index, std::span<const Patch> patches, const std::vector<Reading>& readings) {
  const Patch& patch = patches[index];
  Support around{0.3, 0.5};
  for (const int other : patch.neighbours) {
    if (!readings[other].match) continue;
    const double weight = patches[other].strength * patches[other].strength;  // Faint ones fail for noise.
    around.agreeing += weight * readings[other].agreement;
    around.visible += weight;
  }
  // Chance does not give a nearly perfect match of a corner, so a mark on a blank surface can stand alone.
  const double alone = (cv::trace(patch.directions) - 1) * ramp(readings[index].match->quality, 0.6, 0.85);
  return std::max(ramp(around.share(), 0.15, 0.45), alone);
}

void add_up(std::span<const Patch> patches, const std::vector<Reading>& readings, Alignment& found) {
  found.inner = found.margin = found.outline = {};
  std::array<Support, std::size_t{4} * pieces_of_side> pieces;  // Either of a frame's two borders will do.
  for (std::size_t i = 0; i < patches.size(); ++i) {
    if (!readings[i].match) continue;
    const Patch& patch = patches[i];
    const double agreement = readings[i].agreement * company(i, patches, readings);
    if (patch.role == Role::outline) {
      Support& piece = pieces[patch.cell[0]];
      piece = {std::max(piece.agreeing, agreement), 1};
      continue;
    }
    Support& support = patch.role == Role::inner ? found.inner : found.margin;
    const double worth = cv::trace(patch.directions) * patch.strength * patch.area;
    support.visible += worth;
    support.agreeing += worth * agreement;
  }
  for (const Support& piece : pieces) {
    found.outline.agreeing += piece.agreeing;
    found.outline.visible += piece.visible;
  }
}

/// From 0 to 1: whether the surroundings move with the plane, as a wall does and a background does not.
double attachment(const Support& margin) {
  return ramp(margin.share(), 0.2, 0.5);
}

void rate(Alignment& found, const Target& target, Parts parts, const Options& options) {
  // Any four lines fit a homography, so an outline counts by how complete it is. A wall can supply half.
  const double wall =
      attachment(found.margin) * std::min(found.margin.agreeing / (2 * options.min_evidence), 1.0);
  const double of_frame = found.outline.agreeing / std::max(found.outline.visible, 2.0 * pieces_of_side) /
                          (options.outline_share * (1 - wall / 2));
  found.strength = of_frame;
  if (parts == Parts::frame) return;
  const double visible = found.inner.visible;
  const double needed =
      std::min(options.min_evidence + options.chance_share * visible, options.ample_share * visible);
  found.content_strength = found.inner.agreeing / std::max(needed, options.min_evidence / 2);
  // Half an outline can be chance, and a whole one is not the plane if the content contradicts it.
  const double consent = target.has_content ? ramp(found.content_strength, 0.4, 0.8) : 1;
  found.strength = found.content_strength + consent * std::max(3 * of_frame - 2, 0.0);
}

}  // namespace

Aligner::Aligner(const Target& target, const View& key, const Lens& lens, const Options& options)
    : target_(target), key_(key), lens_(lens), options_(options) {
  for (const std::vector<Patch>& patches : target.levels) {
    trust_.emplace_back(patches.size(), 0.7);
    std::vector<Banks>& banks = banks_.emplace_back();
    for (const Patch& patch : patches) banks.push_back(patch.banks);
  }
}

double Aligner::blur_length(const Homography& pose, const MotionBlur& blur) const {
  return blur.share > 0 ? blur.share * target_.separation(pose, blur.before) / target_.spacing : 0;
}

std::vector<Patch> Aligner::blurred(int level, const Homography& pose, const MotionBlur& blur) const {
  std::vector<Patch> patches = target_.levels[level];
  const Warp key{key_, lens_, target_.key_from_plane};
  const Homography back = pose.inv() * blur.before;
  for_each_patch(patches.size(), [&](int i) {
    Patch& patch = patches[i];
    const Point smear = (transfer(back, patch.grid.centre) - patch.grid.centre) * blur.share;
    const bool is_usable = patch.role == Role::outline
                               ? std::abs((patch.grid.axes.inv() * smear)[1]) < 2 * shortest_blur
                               : cut_patch(patch, key, options_, smear);
    if (!is_usable) patch.strength = 0;
  });
  return patches;
}

std::vector<Reading> Aligner::read(std::span<const Patch> patches, int level, const Warp& warp,
                                   Parts parts) const {
  std::vector<Reading> readings(patches.size());
  for_each_patch(patches.size(), [&](int i) {
    const Patch& patch = patches[i];
    if (patch.strength == 0 || (parts == Parts::frame && patch.role == Role::inner)) return;
    auto& [match, agreement] = readings[i];
    match = patch.role == Role::outline ? match_edge(patch, banks_[level][i], warp)
                                        : match_patch(patch, warp, options_);
    if (match) agreement = std::min(2 * match->quality, 1.0);
  });
  return readings;
}

Alignment Aligner::align_level(std::span<const Patch> patches, int level, const Warp& start, Parts parts,
                               std::vector<Reading>& readings) const {
  readings = read(patches, level, start, parts);
  std::vector<Measurement> measurements;
  for (std::size_t i = 0; i < patches.size(); ++i) {
    if (readings[i].agreement == 0) continue;
    // A clear match on the plane that is a little off is rather a fault of the lens or of blur than an
    // outlier.
    const Match& match = *readings[i].match;
    const double tail = patches[i].role == Role::inner ? ramp(match.quality, 0.4, 0.8) / 2 : 0;
    measurements.push_back({.patch = &patches[i], .shift = match.shift, .tail = tail});
  }
  const auto weigh = [&](double margin_weight) {
    for (Measurement& measurement : measurements) {
      const Patch& patch = *measurement.patch;
      const auto i = static_cast<std::size_t>(&patch - patches.data());
      measurement.weight = readings[i].match->quality * patch.strength * (0.05 + trust_[level][i]) *
                           company(i, patches, readings) * (patch.role == Role::margin ? margin_weight : 1);
    }
  };
  Alignment found;
  const auto judge = [&](const Fit& fit) {
    for (std::size_t i = 0; i < measurements.size(); ++i) {
      Reading& reading = readings[measurements[i].patch - patches.data()];
      const double quality = reading.match->quality;
      reading.agreement =
          fit.agreement[i] *
          (measurements[i].patch->role == Role::outline ? quality : std::min(2 * quality, 1.0));
    }
    add_up(patches, readings, found);
  };
  // At first the margin only settles what the plane leaves open. It joins in where it then agrees.
  weigh(options_.margin_weight / 20);
  const Fit rough = fit_roughly(measurements, options_);
  judge(rough);
  weigh(options_.margin_weight * attachment(found.margin));
  const Fit fit = refine_fit(measurements, rough, options_);
  judge(fit);

  found.pose = start.ideal_from_plane * fit.update;
  found.pose *= 1 / std::abs(found.pose(2, 2));
  if (!target_.is_possible(found.pose)) return {};
  const double own = found.inner.visible + found.outline.visible;
  found.evidence = found.inner.agreeing + found.outline.agreeing +
                   options_.margin_weight * found.margin.share() * std::min(found.margin.visible, own);
  rate(found, target_, parts, options_);
  found.deviation = corner_deviation(fit, target_.corners, found.pose, lens_);
  return found;
}

Alignment Aligner::align(const View& view, const Homography& start, int top, Parts parts,
                         const MotionBlur& blur) const {
  Alignment best;
  best.pose = start;
  if (!target_.is_possible(start)) return best;
  std::vector<std::vector<Reading>> readings(target_.levels.size());
  Homography pose = start;
  double evidence = 0;
  for (int level = std::min(top, top_level()); level >= 0; --level) {
    // The finest level costs more than all the others, and cannot mend a start that they reject.
    if (level == 0 && top > 1 && top_level() > 1 && best.strength < 0.4) break;
    // Samples that lie much closer than pixels add nothing to a coarser level.
    const double step =
        std::ldexp(target_.spacing, level) * std::sqrt(std::abs(cv::determinant(jacobian(pose, {}))));
    if (step < 0.7 && best.content_strength >= 2 * options_.refind_factor) break;
    const double smear = std::ldexp(blur_length(pose, blur), -level);
    if (!(smear < longest_blur)) continue;
    const std::vector<Patch> smeared =
        smear > shortest_blur ? blurred(level, pose, blur) : std::vector<Patch>{};
    const std::vector<Patch>& patches = smeared.empty() ? target_.levels[level] : smeared;
    Alignment found;
    for (int pass = 0; pass < 3; ++pass) {
      found = align_level(patches, level, {view, lens_, pose}, parts, readings[level]);
      // A level that sees little must not spoil what a coarser one has found.
      if (found.strength < (best.strength >= 1 ? 1 : 0.3)) break;
      const double moved = target_.separation(pose, found.pose);
      if (moved > std::ldexp(target_.spacing, level) * Patch::side) break;  // No patch reaches so far.
      pose = found.pose;
      if (moved < std::ldexp(target_.spacing, level) * (level == 0 ? 0.5 : 1)) break;
    }
    // In blur, the finest level holds by a few patches, while a coarser one has the whole plane. If the key
    // frame is blurred, its edges are displaced, and the finest level agrees with only some of them.
    const bool is_thinner = found.inner.visible > 0 && found.inner.share() < 0.8 * best.inner.share();
    const bool is_better = found.strength >= 1 && found.deviation < (is_thinner ? 0.6 : 1.5) * best.deviation;
    if (found.strength >= 1) evidence = std::max(evidence, found.evidence);
    if (is_better || (best.strength < 1 && found.strength > best.strength)) best = found;
    if (level > 1 && best.strength < 0.15 && found.inner.visible > 3 * options_.min_evidence)
      break;  // Not here.
  }
  best.evidence = std::max(best.evidence, evidence);
  best.readings = std::move(readings);
  return best;
}

Alignment Aligner::align_frame(const View& view, const Homography& start) const {
  Alignment best;
  best.pose = start;
  if (!target_.is_possible(start)) return best;
  for (int level = 0; level <= std::min(top_level(), 2) && best.outline.share() < options_.usual_share;
       ++level) {
    const auto snap = [&](const Homography& pose, int on) {
      return snap_to_outline(target_.levels[on], banks_[on], target_.corners, {view, lens_, pose});
    };
    const Homography snapped = snap(start, level);
    Alignment found = align(view, snap(snapped, 0), 0, Parts::frame);
    if (found.strength < 1 && best.strength < 1 && level > 0)
      found = align(view, snapped, level, Parts::frame);
    if (found.strength > best.strength) best = std::move(found);
  }
  return best;
}

std::size_t Aligner::choose_blur(const View& view, const Homography& pose,
                                 std::span<const MotionBlur> blurs) const {
  double longest = 0;
  for (const MotionBlur& blur : blurs) longest = std::max(longest, blur_length(pose, blur));
  int level = 1;
  while (level < top_level() && std::ldexp(longest, -level) > longest_blur) ++level;
  std::vector<double> sums;
  for (const MotionBlur& blur : blurs) {
    const std::vector<Patch> patches = blurred(level, pose, blur);
    const std::vector<Reading> readings = read(patches, level, {view, lens_, pose}, Parts::all);
    double sum = 1;
    for (std::size_t i = 0; i < patches.size(); ++i)
      if (const std::optional<Match>& match = readings[i].match; match && patches[i].role == Role::inner)
        sum += match->quality * match->quality;
    sums.push_back(sum * (1 - 0.1 * blur.share));  // Any blur helps a little, by smoothing the noise.
  }
  return std::ranges::max_element(sums) - sums.begin();
}

void Aligner::learn(const Alignment& alignment) {
  for (std::size_t level = 0; level < alignment.readings.size(); ++level) {
    for (std::size_t i = 0; i < alignment.readings[level].size(); ++i) {
      const auto& [match, agreement] = alignment.readings[level][i];
      if (!match) continue;
      // A patch of the plane that is seen but outvoted keeps some weight, in case the vote was wrong.
      const double seen = target_.levels[level][i].role == Role::inner ? match->quality / 2 : 0;
      trust_[level][i] += options_.trust_rate * (std::max(agreement, seen) - trust_[level][i]);
      if (agreement > 0.5) banks_[level][i] += (match->banks - banks_[level][i]) * options_.trust_rate;
    }
  }
}

}  // namespace lktrack::planar
