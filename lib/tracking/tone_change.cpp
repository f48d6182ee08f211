#include "tracking/tone_change.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace lktrack::tracking {
namespace {

constexpr std::size_t most_slots = 768;
constexpr std::size_t fewest_tracks = 24;
constexpr std::size_t fewest_cells = 8;

double dot(const std::vector<double>& a, const std::vector<double>& b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += a[i] * b[i];
  return sum;
}

/// Takes from `values` what a multiple of `basis` explains.
void project_out(const std::vector<double>& basis, std::vector<double>& values) {
  const double factor = dot(basis, values) / std::max(dot(basis, basis), 1e-9);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] -= factor * basis[i];
}

/// The shared tracks' brightness in both frames, less its mean.
struct Brightness {
  std::vector<double> from, to;
  std::vector<int> cells;

  Brightness(const Tones& one, const Tones& other) {
    for (std::size_t i = 0; i < one.size(); ++i) {
      if (!other[i].continues(one[i])) continue;
      from.push_back(one[i].brightness);
      to.push_back(other[i].brightness);
      cells.push_back(other[i].cell);
    }
    const std::vector<double> ones(cells.size(), 1);
    project_out(ones, from);
    project_out(ones, to);
  }
};

}  // namespace

Tones sample_tones(std::span<const Record> records, int width, int height) {
  const std::size_t stride = (records.size() + most_slots - 1) / most_slots;
  const auto part = [](float place, int extent, int parts) {
    return std::clamp(static_cast<int>(place) * parts / extent, 0, parts - 1);
  };
  Tones tones((records.size() + stride - 1) / stride);
  for (std::size_t i = 0; i < tones.size(); ++i) {
    const Record& record = records[i * stride];
    if (!(record.flags & RECORD_OBSERVED)) continue;
    const int cell = part(record.y, height, Tone::grid_rows) * Tone::grid_columns +
                     part(record.x, width, Tone::grid_columns);
    tones[i] = {true, static_cast<std::uint8_t>(cell), record.id, record.brightness, record.contrast};
  }
  return tones;
}

int count_seen(const Tones& tones) {
  return static_cast<int>(std::ranges::count_if(tones, &Tone::seen));
}

int count_shared(const Tones& before, const Tones& after) {
  int count = 0;
  for (std::size_t i = 0; i < before.size(); ++i) count += after[i].continues(before[i]) ? 1 : 0;
  return count;
}

bool loses_contrast(const Tones& from, const Tones& to, double factor) {
  std::size_t shared = 0, fainter = 0;
  for (std::size_t i = 0; i < from.size(); ++i) {
    if (!to[i].continues(from[i])) continue;
    ++shared;
    fainter += to[i].contrast < factor * from[i].contrast ? 1 : 0;
  }
  return shared >= fewest_tracks && 2 * fainter > shared;
}

double gain_between(const Tones& from, const Tones& to) {
  const Brightness brightness(from, to);
  if (brightness.cells.size() < fewest_tracks) return 1;
  return std::sqrt((dot(brightness.to, brightness.to) + 1) / (dot(brightness.from, brightness.from) + 1));
}

double foreign_share(const Tones& pure, const Tones& mixed) {
  auto [linear, residual, cells] = Brightness(pure, mixed);
  // It rests on pairs of neighbours, so it needs more tracks than a mean does.
  if (cells.size() < 2 * fewest_tracks) return 0;
  const double variance = dot(residual, residual) / static_cast<double>(cells.size());
  std::vector<double> quadratic = linear;
  for (double& value : quadratic) value *= value;
  project_out(std::vector<double>(cells.size(), 1), quadratic);
  project_out(linear, quadratic);
  project_out(linear, residual);
  project_out(quadratic, residual);

  struct Sums {
    double count = 0, sum = 0, squares = 0;
  };
  std::array<Sums, std::size_t{Tone::grid_columns} * Tone::grid_rows> grid{};
  for (std::size_t i = 0; i < cells.size(); ++i) {
    Sums& cell = grid[cells[i]];
    cell = {cell.count + 1, cell.sum + residual[i], cell.squares + residual[i] * residual[i]};
  }
  // The mean product of two different tracks' residuals keeps only what the tracks of a cell have in common.
  std::vector<double> common;
  for (const auto& [count, sum, squares] : grid) {
    if (count > 1) common.push_back((sum * sum - squares) / (count * (count - 1)));
  }
  if (common.size() < fewest_cells) return 0;
  const auto median = common.begin() + std::ssize(common) / 2;
  std::ranges::nth_element(common, median);
  return std::sqrt(std::max(*median, 0.0) / (variance + 1));
}

}  // namespace lktrack::tracking
