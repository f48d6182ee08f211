#pragma once

#include "solver/bundle_layout.hpp"

namespace lktrack::solver {

/// Solves S·x = b for the tiles of BundleLayout, replacing b by x and the tiles under the diagonal by the
/// Cholesky factor's. The factor's diagonal tiles go to `diagonal_factors`. False unless S is positive
/// definite.
bool solve_by_tiles(const BundleLayout& layout, double* tiles, double* diagonal_factors, double* b,
                    int threads);

}  // namespace lktrack::solver
