#include "solver/bundle_layout.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>

namespace lktrack::solver {
namespace {

// Beyond either limit PCG takes over: a full matrix of about 400 frames, or 128 MB of tiles.
constexpr double max_tile_products = 70'000;
constexpr int max_tiles = 16'384;

/// Sorts the items 0 … count − 1 by key, keeping their order within a key.
template <class KeyOf>
void group_by(int count, int keys, KeyOf key_of, std::vector<int>& start, std::vector<int>& items) {
  start.assign(keys + 1, 0);
  for (int i = 0; i < count; ++i) ++start[key_of(i) + 1];
  std::partial_sum(start.begin(), start.end(), start.begin());
  std::vector<int> next = start;
  items.resize(count);
  for (int i = 0; i < count; ++i) items[next[key_of(i)]++] = i;
}

void check_indices(const BundleProblem& problem) {
  const auto is_frame = [&](int frame) { return frame >= 0 && frame < std::ssize(problem.frames); };
  for (const PosePrior& prior : problem.priors) {
    if (!is_frame(prior.frame) || prior.frame == prior.reference ||
        (prior.is_relative() && !is_frame(prior.reference))) {
      throw std::invalid_argument("a pose prior needs one frame of its problem, or two different ones");
    }
  }
  check_cameras(problem.observations, problem.other_cameras);
}

bool is_general(const BundleProblem& problem) {
  return !problem.other_cameras.empty() || !problem.priors.empty() ||
         problem.intrinsics.camera.model == CameraModel::equirectangular ||
         (problem.intrinsics.free & bit(pixel_aspect)) != 0 ||
         std::any_of(problem.points.begin(), problem.points.end(),
                     [](const BundlePoint& point) { return !point.is_on_plane(); });
}

/// The ends in the world are grouped after the last frame's, where nothing reads them.
void index_priors(const BundleProblem& problem, BundleLayout& layout) {
  const int frame_count = static_cast<int>(problem.frames.size());
  const auto frame_of = [&](int end) {
    const PosePrior& prior = problem.priors[end / 2];
    if (end % 2 == 0) return prior.frame;
    return prior.is_relative() ? prior.reference : frame_count;
  };
  group_by(2 * static_cast<int>(problem.priors.size()), frame_count + 1, frame_of, layout.prior_start,
           layout.prior_ends);
}

void number_unknowns(const BundleProblem& problem, BundleLayout& layout) {
  for (const BundleFrame& frame : problem.frames) {
    const bool moves = frame.free != 0;
    if (moves) layout.frame_of_row.push_back(static_cast<int>(layout.row_of_frame.size()));
    layout.row_of_frame.push_back(moves ? static_cast<int>(layout.frame_of_row.size()) - 1 : -1);
    if ((frame.free & free_own_lens) != 0) layout.block_size = pose_size + lens_size;
  }
  const int frame_unknowns = static_cast<int>(layout.frame_of_row.size()) * layout.block_size;
  layout.has_shared = problem.intrinsics.free != 0;
  layout.shared_offset = (frame_unknowns + tile_size - 1) / tile_size * tile_size;
  layout.unknowns = layout.shared_offset + (layout.has_shared ? tile_size : 0);
}

void index_observations(const BundleProblem& problem, BundleLayout& layout) {
  layout.point_of_observation.resize(problem.observations.size());
  for (int point = 0; point < std::ssize(problem.points); ++point) {
    std::fill(layout.point_of_observation.begin() + problem.point_start[point],
              layout.point_of_observation.begin() + problem.point_start[point + 1], point);
  }
  group_by(
      static_cast<int>(problem.observations.size()), static_cast<int>(problem.frames.size()),
      [&](int observation) { return problem.observations[observation].frame; }, layout.frame_start,
      layout.frame_observations);
}

/// Points are mostly seen by runs of consecutive frames. For those, it is enough to note how far back
/// each frame reaches, which avoids work that grows with the square of a track's length.
void find_pairs(const BundleProblem& problem, BundleLayout& layout) {
  const int frame_count = static_cast<int>(problem.frames.size());
  std::vector<int> reach(frame_count);
  std::iota(reach.begin(), reach.end(), 0);
  std::vector<std::vector<int>> partners(frame_count);
  std::vector<int> earlier;
  for (int point = 0; point < std::ssize(problem.points); ++point) {
    earlier.clear();
    std::size_t before_run = 0;
    for (int i = problem.point_start[point]; i < problem.point_start[point + 1]; ++i) {
      const int row = layout.row_of_frame[problem.observations[i].frame];
      if (row < 0 || (!earlier.empty() && earlier.back() == row)) continue;
      if (!earlier.empty() && earlier.back() != row - 1) before_run = earlier.size();
      earlier.push_back(row);
      reach[row] = std::min(reach[row], earlier[before_run]);
      if (before_run > 0) partners[row].insert(partners[row].end(), &earlier[0], &earlier[before_run]);
    }
  }
  for (const PosePrior& prior : problem.priors) {
    if (!prior.is_relative()) continue;
    const auto [col, row] =
        std::minmax(layout.row_of_frame[prior.frame], layout.row_of_frame[prior.reference]);
    if (col >= 0) partners[row].push_back(col);
  }
  std::vector<int> listed_for(frame_count, -1);
  layout.pair_start = {0};
  for (int row = 0; row < std::ssize(layout.frame_of_row); ++row) {
    for (const int col : partners[row]) {
      if (col < reach[row] && listed_for[col] != row) layout.pairs.push_back({row, col});
      listed_for[col] = row;
    }
    for (int col = reach[row]; col < row; ++col) layout.pairs.push_back({row, col});
    layout.pair_start.push_back(static_cast<int>(layout.pairs.size()));
  }
}

/// The first column of tiles that is not zero, for each row of tiles.
std::vector<int> first_tile_columns(const BundleLayout& layout) {
  std::vector<int> first(layout.unknowns / tile_size);
  std::iota(first.begin(), first.end(), 0);
  const auto cover = [&](int row, int col) {
    for (const int unknown : {row * layout.block_size, (row + 1) * layout.block_size - 1}) {
      int& column = first[unknown / tile_size];
      column = std::min(column, col * layout.block_size / tile_size);
    }
  };
  for (int row = 0; row < std::ssize(layout.frame_of_row); ++row) cover(row, row);
  for (const BlockPair& pair : layout.pairs) cover(pair.row, pair.col);
  if (layout.has_shared) first.back() = 0;
  return first;
}

bool is_too_large_to_factor(const std::vector<int>& first) {
  double tiles = 0, products = 0;
  std::vector<int> starting(first.size() + 1);
  for (const int column : first) ++starting[column];
  double height = 0;
  for (std::size_t column = 0; column < first.size(); ++column) {
    height += starting[column] - 1;
    tiles += height + 1;
    products += height * (height + 1) / 2;
  }
  return tiles > max_tiles || products > max_tile_products;
}

void place_tiles(const std::vector<int>& first, BundleLayout& layout) {
  const int rows = static_cast<int>(first.size());
  layout.below_start = {0};
  for (int diagonal = 0; diagonal < rows; ++diagonal) {
    layout.tile_row_base.push_back(layout.tile_count - first[diagonal]);
    layout.tile_count += diagonal - first[diagonal] + 1;
    for (int row = diagonal + 1; row < rows; ++row) {
      if (first[row] <= diagonal) layout.below_rows.push_back(row);
    }
    layout.below_start.push_back(static_cast<int>(layout.below_rows.size()));
  }
}

}  // namespace

BundleLayout lay_out(const BundleProblem& problem, const BundleOptions& options) {
  check_indices(problem);
  BundleLayout layout;
  layout.is_general = is_general(problem);
  if (layout.is_general) index_priors(problem, layout);
  number_unknowns(problem, layout);
  index_observations(problem, layout);
  find_pairs(problem, layout);
  const std::vector<int> first = first_tile_columns(layout);
  layout.uses_pcg = !options.intrinsics_information &&
                    (options.linear_solver == LinearSolver::pcg ||
                     (options.linear_solver == LinearSolver::automatic && is_too_large_to_factor(first)));
  if (layout.uses_pcg) {
    group_by(
        static_cast<int>(layout.pairs.size()), static_cast<int>(layout.frame_of_row.size()),
        [&](int pair) { return layout.pairs[pair].col; }, layout.column_start, layout.column_pairs);
  } else {
    place_tiles(first, layout);
  }
  return layout;
}

}  // namespace lktrack::solver
