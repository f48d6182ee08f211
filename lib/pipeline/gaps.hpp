#pragma once

#include <cmath>
#include <cstdint>
#include <numeric>
#include <vector>

#include "core/solution.hpp"

namespace lktrack::pipeline {

/// Takes frames in order, and joins those that follow each other.
inline void note_missing_frame(std::vector<LostStretch>& stretches, std::int64_t frame) {
  if (stretches.empty() || stretches.back().last_frame + 1 != frame)
    stretches.push_back({frame, frame, "missing from the input"});
  stretches.back().last_frame = frame;
}

/// Adds a blank row, with an interpolated time, for each frame number that ordered rows pass over, and shows
/// it to `added`. Rows of every Nth frame keep that step. Numbers that leap by millions are labels, and are
/// left be.
template <class Row, class Added>
void fill_gaps(std::vector<Row>& rows, const Added& added) {
  std::int64_t step = 0;
  for (const Row& row : rows) step = std::gcd(step, row.frame - rows[0].frame);
  if (step == 0 || (rows.back().frame - rows[0].frame) / step - std::ssize(rows) > 1'000'000) return;
  std::vector<Row> all;
  for (Row& row : rows) {
    while (!all.empty() && all.back().frame + step < row.frame) {
      Row blank;
      blank.frame = all.back().frame + step;
      blank.time =
          std::lerp(all.back().time, row.time, static_cast<double>(step) / (row.frame - all.back().frame));
      added(all.emplace_back(blank));
    }
    all.push_back(std::move(row));
  }
  rows = std::move(all);
}

}  // namespace lktrack::pipeline
