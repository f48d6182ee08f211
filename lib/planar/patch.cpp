#include "planar/patch.hpp"

namespace lktrack::planar {
namespace {

constexpr int patch_border = 4, window_side = Patch::side + 2 * patch_border;
constexpr int patch_samples = Patch::side * Patch::side;
using Window = std::array<float, static_cast<std::size_t>(window_side) * window_side>;

Window sample_window(const View& view, const Grid& grid) {
  Window window;
  view.sample(grid, view.level_for(std::sqrt(std::abs(cv::determinant(grid.axes)))),
              {window_side, window_side}, window);
  return window;
}

/// The mean of the windows along a path, which is given in samples and centred on the grid.
Window smear_window(const View& view, const Grid& grid, const Point& path) {
  const int count = std::max(cvCeil(length(path) / 1.5), 1);
  Window mean{};
  for (int step = 0; step < count; ++step) {
    const Window window =
        sample_window(view, {grid.centre + grid.axes * path * ((step + 0.5) / count - 0.5), grid.axes});
    for (std::size_t i = 0; i < mean.size(); ++i) mean[i] += window[i] / static_cast<float>(count);
  }
  return mean;
}

Patch::Samples crop(const Window& window, int x, int y) {
  Patch::Samples samples;
  for (int row = 0; row < Patch::side; ++row)
    std::copy_n(&window[(patch_border + y + row) * window_side + patch_border + x], Patch::side,
                &samples[row * Patch::side]);
  return samples;
}

/// With a sum for each lane, which the compiler may vectorise.
float inner_product(const Patch::Samples& a, const Patch::Samples& b) {
  std::array<float, 4> first{}, second{};
  for (int i = 0; i < patch_samples; i += 8) {
    for (int lane = 0; lane < 4; ++lane) first[lane] += a[i + lane] * b[i + lane];
    for (int lane = 0; lane < 4; ++lane) second[lane] += a[i + 4 + lane] * b[i + 4 + lane];
  }
  return first[0] + first[1] + first[2] + first[3] + second[0] + second[1] + second[2] + second[3];
}

/// Returns the norm that is left.
float remove_mean(Patch::Samples& samples) {
  static constexpr Patch::Samples shares = [] {
    Patch::Samples all{};
    all.fill(1.0F / patch_samples);
    return all;
  }();
  const float mean = inner_product(samples, shares);
  for (float& sample : samples) sample -= mean;
  return std::sqrt(inner_product(samples, samples));
}

Patch::Samples shifted(const Window& window, const Point& shift) {
  const int x = cvFloor(shift[0]), y = cvFloor(shift[1]);
  const auto right = static_cast<float>(shift[0] - x), down = static_cast<float>(shift[1] - y);
  const float a = (1 - right) * (1 - down), b = right * (1 - down), c = (1 - right) * down, d = right * down;
  Patch::Samples samples;
  for (int row = 0; row < Patch::side; ++row) {
    const float* const p = &window[(patch_border + y + row) * window_side + patch_border + x];
    for (int i = 0; i < Patch::side; ++i)
      samples[row * Patch::side + i] =
          a * p[i] + b * p[i + 1] + c * p[i + window_side] + d * p[i + window_side + 1];
  }
  return samples;
}

/// The normalised patch's derivative along (x, y), less the parts that a gain and an offset explain.
Patch::Samples derivative(const Window& window, int x, int y, const Patch::Samples& look, float norm) {
  Patch::Samples slope = crop(window, x, y);
  const Patch::Samples behind = crop(window, -x, -y);
  for (int i = 0; i < patch_samples; ++i) slope[i] = (slope[i] - behind[i]) / (2 * norm);
  remove_mean(slope);
  const float gain = inner_product(slope, look);
  for (int i = 0; i < patch_samples; ++i) slope[i] -= gain * look[i];
  return slope;
}

}  // namespace

std::optional<Grid> Warp::project(const Grid& on_plane) const {
  if (depth(ideal_from_plane, on_plane.centre) <= 0) return {};
  const Point ideal = transfer(ideal_from_plane, on_plane.centre);
  Grid grid{lens.to_pixel(ideal),
            lens.d_pixel_d_ideal(ideal) * jacobian(ideal_from_plane, on_plane.centre) * on_plane.axes};
  constexpr double least_area = 0.4 * 0.4;  // Samples that lie closer than this hold nothing of the patch.
  if (std::abs(cv::determinant(grid.axes)) < least_area || !view.shows(grid, Patch::side / 2.0 - 1))
    return {};
  return grid;
}

bool cut_patch(Patch& patch, const Warp& key, const Options& options, const Point& smear) {
  const std::optional<Grid> seen = key.project(patch.grid);
  const Point path = patch.grid.axes.inv() * smear;
  if (!seen || !(length(path) < window_side)) return false;
  const Window window = smear_window(key.view, *seen, path);
  patch.look = crop(window, 0, 0);
  const float norm = remove_mean(patch.look);
  if (norm < options.min_contrast * Patch::side) return false;
  for (float& sample : patch.look) sample /= norm;

  const Patch::Samples dx = derivative(window, 1, 0, patch.look, norm);
  const Patch::Samples dy = derivative(window, 0, 1, patch.look, norm);
  const double xx = inner_product(dx, dx), xy = inner_product(dx, dy), yy = inner_product(dy, dy);
  const double spread = std::hypot((xx - yy) / 2, xy), angle = std::atan2(2 * xy, xx - yy) / 2;
  const double strong = (xx + yy) / 2 + spread, weak = (xx + yy) / 2 - spread;
  if (strong < 0.02) return false;  // Shading: a shift by one sample changes its correlation by under 1%.
  const Point across{std::cos(angle), std::sin(angle)}, along{-across[1], across[0]};
  // Noise and aliasing give even a straight edge a twentieth of its slope along it.
  const double cornerness = ramp(weak / strong, 0.05, 0.25);
  patch.directions = across * across.t() + along * along.t() * cornerness;
  const cv::Matx22f inverse =
      across * across.t() * (1 / strong) + along * along.t() * (cornerness > 0 ? 1 / weak : 0);
  for (int i = 0; i < patch_samples; ++i) {
    patch.step_x[i] = inverse(0, 0) * dx[i] + inverse(0, 1) * dy[i];
    patch.step_y[i] = inverse(1, 0) * dx[i] + inverse(1, 1) * dy[i];
  }
  patch.strength = std::min(norm / Patch::side / options.full_contrast, 1.0);
  return true;
}

std::optional<Match> match_patch(const Patch& patch, const Warp& warp, const Options& options) {
  const std::optional<Grid> seen = warp.project(patch.grid);
  if (!seen) return {};
  const Window window = sample_window(warp.view, *seen);
  Match match;
  for (int iteration = 0; iteration < 8; ++iteration) {
    Patch::Samples samples = shifted(window, match.shift);
    const float norm = remove_mean(samples);
    if (norm < 0.3 * Patch::side) return Match{};  // Blank, but for rounding.
    const double correlation = inner_product(samples, patch.look) / norm;
    if (iteration >= 3 && correlation < options.min_correlation / 2) return Match{};  // It is not closing in.
    match.quality = ramp(correlation, options.min_correlation, 1);
    const double gain = norm * std::max(correlation, 0.7);
    Point step = Point{inner_product(samples, patch.step_x), inner_product(samples, patch.step_y)} / gain;
    if (length(step) > 1.5) step *= 1.5 / length(step);
    match.shift -= step;
    if (std::max(std::abs(match.shift[0]), std::abs(match.shift[1])) > patch_border - 0.5) return Match{};
    if (length(step) < 0.05) break;
  }
  return match;
}

}  // namespace lktrack::planar
