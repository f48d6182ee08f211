#include "tracking/reference_lk.hpp"

#include <algorithm>

namespace lktrack::test {
namespace {

using Matrix2 = Matrix<double, 2, 2>;

double smaller_eigenvalue(const Matrix2& m) {
  return (m[0] + m[3] - std::hypot(m[0] - m[3], 2 * m[1])) / 2;
}

double reduced_pixel(const Plane& finer, int x, int y, double scale) {
  double sum = 0;
  if (scale == 0.5) {
    const double taps[] = {1, 4, 6, 4, 1};
    for (int j = 0; j < 5; ++j) {
      for (int i = 0; i < 5; ++i) sum += taps[i] * taps[j] * finer.at(2 * x + i - 2, 2 * y + j - 2);
    }
    return sum / 256;
  }
  const double reach = std::sqrt(std::max(0.0, (1 / (scale * scale) - 1) / 3 - 1.0 / 6));
  for (const double dy : {-reach, reach}) {
    for (const double dx : {-reach, reach}) sum += finer.sample(x / scale + dx, y / scale + dy);
  }
  return sum / 4;
}

Vec2d scharr(const Plane& image, double x, double y) {
  Vec2d gradient;
  for (int i = -1; i <= 1; ++i) {
    const double weight = (i == 0 ? 10.0 : 3.0) / 32;
    gradient += weight * Vec2d{image.sample(x + 1, y + i) - image.sample(x - 1, y + i),
                               image.sample(x + i, y + 1) - image.sample(x + i, y - 1)};
  }
  return gradient;
}

bool lies_in(const Plane& image, const Vec2d& p, double overhang) {
  return p[0] >= -overhang && p[1] >= -overhang && p[0] <= image.width - 1 + overhang &&
         p[1] <= image.height - 1 + overhang;
}

std::optional<Vec2d> solve_level(const Plane& from, const Plane& to, const Vec2d& start, Vec2d p,
                                 const TrackerOptions& options) {
  struct Sample {
    Vec2d offset, gradient;
    double value;
  };
  std::vector<Sample> samples;
  Matrix2 matrix;
  for (int j = -options.window / 2; j <= options.window / 2; ++j) {
    for (int i = -options.window / 2; i <= options.window / 2; ++i) {
      const Vec2d offset{1.0 * i, 1.0 * j}, at = start + offset;
      if (!lies_in(from, at, 0.5)) continue;
      samples.push_back({offset, scharr(from, at[0], at[1]), from.sample(at[0], at[1])});
      matrix += samples.back().gradient * transpose(samples.back().gradient);
    }
  }
  if (smaller_eigenvalue(matrix) < options.min_eigenvalue * static_cast<double>(samples.size())) return {};
  p = {std::clamp(p[0], 0.0, to.width - 1.0), std::clamp(p[1], 0.0, to.height - 1.0)};
  Vec2d previous{1e9, 1e9};
  const int limit =
      options.termination == Termination::epsilon ? tracker_limits::max_iterations : options.max_iterations;
  for (int iteration = 0; iteration < limit; ++iteration) {
    Vec2d mismatch, delta;
    for (const Sample& s : samples)
      mismatch += (s.value - to.sample(p[0] + s.offset[0], p[1] + s.offset[1])) * s.gradient;
    if (!solve_positive_definite(matrix, mismatch, delta)) return {};
    p += delta;
    if (!lies_in(to, p, 2)) return {};
    if (options.termination == Termination::iterations) continue;
    if (norm(delta) <= options.epsilon) break;
    if (norm(delta + previous) <= std::max(options.epsilon, 0.01)) return p - delta / 2.0;
    previous = delta;
  }
  return p;
}

std::optional<Vec2d> solve_pyramid(const std::vector<Plane>& from, const std::vector<Plane>& to,
                                   const Vec2d& start, const TrackerOptions& options) {
  Vec2d p = start;
  for (int level = static_cast<int>(from.size()) - 1; level >= 0; --level) {
    const double scale = from[level].scale;
    const std::optional<Vec2d> found = solve_level(from[level], to[level], start * scale, p * scale, options);
    if (found) p = *found / scale;
    if (!found && level == 0) return {};
  }
  return p;
}

}  // namespace

double Plane::at(int x, int y) const {
  return values[std::clamp(y, 0, height - 1) * width + std::clamp(x, 0, width - 1)];
}

double Plane::sample(double x, double y) const {
  const int column = static_cast<int>(std::floor(x)), row = static_cast<int>(std::floor(y));
  return std::lerp(std::lerp(at(column, row), at(column + 1, row), x - column),
                   std::lerp(at(column, row + 1), at(column + 1, row + 1), x - column), y - row);
}

std::vector<Plane> reference_pyramid(const GrayImage& image, int levels, double scale) {
  std::vector<Plane> pyramid = {{image.width, image.height, 1, {image.row(0), image.row(image.height)}}};
  while (static_cast<int>(pyramid.size()) < levels) {
    const double factor = pyramid.back().scale * scale;
    Plane level{static_cast<int>((image.width - 1) * factor) + 1,
                static_cast<int>((image.height - 1) * factor) + 1, factor};
    for (int y = 0; y < level.height; ++y) {
      for (int x = 0; x < level.width; ++x)
        level.values.push_back(reduced_pixel(pyramid.back(), x, y, scale));
    }
    pyramid.push_back(std::move(level));
  }
  return pyramid;
}

std::optional<Vec2d> reference_lk(const std::vector<Plane>& before, const std::vector<Plane>& after,
                                  const Vec2d& start, const TrackerOptions& options) {
  const std::optional<Vec2d> there = solve_pyramid(before, after, start, options);
  if (!there || !lies_in(after[0], *there, 0)) return {};
  const std::optional<Vec2d> back = solve_pyramid(after, before, *there, options);
  return back && norm(*back - start) < 1 ? there : std::nullopt;
}

double reference_corner_score(const Plane& image, int x, int y) {
  Matrix2 matrix;
  for (int v = y - 2; v <= y + 2; ++v) {
    for (int u = x - 2; u <= x + 2; ++u) {
      const Vec2d gradient =
          Vec2d{image.at(u + 1, v) - image.at(u - 1, v), image.at(u, v + 1) - image.at(u, v - 1)} / 2.0;
      matrix += (3 - std::abs(u - x)) * (3 - std::abs(v - y)) / 81.0 * gradient * transpose(gradient);
    }
  }
  return smaller_eigenvalue(matrix);
}

}  // namespace lktrack::test
