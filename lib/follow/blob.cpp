#include "follow/blob.hpp"

#include <algorithm>
#include <numbers>

#include "follow/lanes.hpp"

namespace lktrack::follow {
namespace {

constexpr float least_colour_distance = 40;  ///< In gray levels. A fainter spot is left to the patches.
constexpr float brightness_weight = 0.6F;    ///< Shading changes brightness more than hue.
constexpr float max_colour_range = 45;
constexpr float twin_cost = 0.6F;  ///< A spot that fits better could be taken for the blob.
constexpr int ray_count = 16;
constexpr int max_reach = 80;  ///< In samples, which bounds the time of a search.
/// A blob's radius is 2 samples. These are the half sides of the squares for its centre and its surround.
constexpr int centre_half = 1, gap_half = 3, surround_half = 4;

/// A square of colours around a place, which lies on the sample (half, half).
class Region {
 public:
  Region(const Pyramid& image, const Vec2& at, float spacing, int half)
      : side_((2 * half + lane_count) / lane_count * lane_count), area_(side_ * side_), planes_(4 * area_) {
    float* first = planes_.data();
    image.sample(at - Vec2::all(spacing * half), Mat2::eye() * spacing,
                 {side_, side_, {first, first + area_, first + 2 * area_}, first + 3 * area_});
  }

  int side() const { return side_; }
  cv::Vec3f colour(int x, int y) const {
    const float* first = &planes_[y * side_ + x];
    return {brightness_weight * first[0], first[area_], first[2 * area_]};
  }
  float squared_distance(int x, int y, const cv::Vec3f& to) const {
    const cv::Vec3f own = colour(x, y);
    return square(own[0] - to[0]) + square(own[1] - to[1]) + square(own[2] - to[2]);
  }

 private:
  int side_, area_;
  std::vector<float> planes_;
};

}  // namespace

/// How like a blob's colour each sample of a region is, from 0 to 1, as an integral image.
class Blob::Likeness {
 public:
  Likeness(const Blob& blob, const Pyramid& image, const Vec2& at, float spacing, int half) {
    const Region region(image, at, spacing, half);
    stride_ = region.side() + 1;
    sums_.resize(static_cast<std::size_t>(stride_) * stride_);
    for (int y = 0; y < region.side(); ++y) {
      float row = 0;
      for (int x = 0; x < region.side(); ++x) {
        row += 1 / (1 + square(region.squared_distance(x, y, blob.colour_) / square(blob.colour_range_)));
        sums_[(y + 1) * stride_ + x + 1] = sums_[y * stride_ + x + 1] + row;
      }
    }
  }

  float sum(int x, int y, int half) const {
    const float *top = &sums_[(y - half) * stride_ + x - half], *bottom = top + (2 * half + 1) * stride_;
    return bottom[2 * half + 1] - bottom[0] - top[2 * half + 1] + top[0];
  }

  /// The surround counts double, so that the end or the corner of a larger area is no blob.
  float contrast(int x, int y) const {
    const auto area = [](int half) { return square(2.0F * half + 1); };
    return sum(x, y, centre_half) / area(centre_half) -
           2.0F * (sum(x, y, surround_half) - sum(x, y, gap_half)) / (area(surround_half) - area(gap_half));
  }

  /// Relative to (x, y), in samples.
  Vec2 centroid(int x, int y, int radius) const {
    Vec2 moment;
    float mass = 1e-6F;
    for (int v = -radius; v <= radius; ++v) {
      for (int u = -radius; u <= radius; ++u) {
        const float weight = u * u + v * v <= radius * radius ? sum(x + u, y + v, 0) : 0;
        moment += weight * Vec2(u, v), mass += weight;
      }
    }
    return moment / mass;
  }

 private:
  int stride_ = 0;
  std::vector<float> sums_;
};

std::optional<Blob> Blob::around(const Pyramid& image, const Vec2& at) {
  constexpr int half = 16;
  for (const float spacing : {0.5F, 1.0F, 2.0F, 4.0F}) {
    const Region region(image, at, spacing, half);
    Blob blob;
    blob.colour_ = region.colour(half, half);
    const auto distance = [&](int ray, int steps) {
      const float angle = 2 * std::numbers::pi_v<float> * ray / ray_count;
      return std::sqrt(region.squared_distance(half + cvRound(steps * std::cos(angle)),
                                               half + cvRound(steps * std::sin(angle)), blob.colour_));
    };
    std::array<float, ray_count> outside{}, ends{};
    for (int ray = 0; ray < ray_count; ++ray) outside[ray] = distance(ray, half);
    std::ranges::sort(outside);
    const float surround = outside[ray_count / 4];
    if (surround < least_colour_distance) continue;
    for (int ray = 0; ray < ray_count; ++ray) {
      int steps = 1;
      while (steps < half && distance(ray, steps) < surround / 2) ++steps;
      ends[ray] = static_cast<float>(steps) - 0.5F;
    }
    std::ranges::sort(ends);
    // The point may be off centre, and the blob may be smeared or touch something of its own colour.
    if (ends[ray_count - 3] > 0.75F * half || ends[ray_count - 3] > 3 * ends[2]) continue;

    blob.radius_ = std::max(spacing * ends[ray_count / 2], 1.5F);
    blob.colour_range_ = std::min(surround / 2, max_colour_range);
    const std::vector<Match> own = blob.find(image, {at}, blob.radius_);
    if (own.empty() || own[0].cost > 0.4F || length(own[0].pose.at - at) > 0.7F * blob.radius_) continue;
    blob.contrast_ = 1 - own[0].cost;
    blob.offset_ = at - own[0].pose.at;
    for (const Match& other : blob.find(image, {at}, max_reach * blob.radius_))
      if (length(other.pose.at - at) > blob.radius_ && other.cost < twin_cost) blob.is_alone_ = false;
    return blob;
  }
  return std::nullopt;
}

bool Blob::has_colour_at(const Pyramid& image, const Vec2& at) const {
  return Region(image, at, radius_ / 2, 0).squared_distance(0, 0, colour_) < square(1.5F * colour_range_);
}

std::vector<Match> Blob::find(const Pyramid& image, const Pose& around, float reach) const {
  const float spacing = radius_ * std::clamp(scale_of(around.shape), 0.5F, 2.0F) / 2;
  const int places = static_cast<int>(std::min<float>(reach / spacing + 1, max_reach)),
            half = places + surround_half;
  const Likeness likeness(*this, image, around.at, spacing, half);
  std::vector<std::pair<float, Vec2>> peaks;
  for (int y = -places; y <= places; ++y)
    for (int x = -places; x <= places; ++x)
      if (const float contrast = likeness.contrast(half + x, half + y); contrast > 0.1F)
        peaks.emplace_back(contrast, Vec2(x, y));

  std::vector<Match> matches;
  while (matches.size() < 2 && !peaks.empty()) {
    const auto [contrast, place] = *std::ranges::max_element(peaks, {}, &std::pair<float, Vec2>::first);
    std::erase_if(peaks,
                  [at = place](const auto& peak) { return length(peak.second - at) <= surround_half; });
    Vec2 at = around.at + spacing * place;
    constexpr int fine_half = 7;  // Samples twice as dense, over 1.75 radii.
    for (int round = 0; round < 2; ++round)
      at += spacing / 2 *
            Likeness(*this, image, at, spacing / 2, fine_half).centroid(fine_half, fine_half, fine_half);
    if (!image.contains(at)) continue;
    const float cost = std::max(0.0F, 1 - contrast / contrast_);
    matches.push_back({{at + offset_, around.shape}, cost, cost, cost, 1, 0.1F + square(cost * spacing)});
  }
  return matches;
}

}  // namespace lktrack::follow
