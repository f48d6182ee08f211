#pragma once

// The steps of a bundle adjustment are compiled for each shape of problem, so that one camera's problems pay
// nothing for what they do not use.

#include "solver/bundle_layout.hpp"

namespace lktrack::solver {

/// The arguments are BundleLayout's block_size and is_general.
template <int Block, bool General>
struct ProblemShape {
  static constexpr int block = Block;
  static constexpr bool is_general = General;
  /// How many of the shared intrinsics have rows in the system.
  static constexpr int shared = General ? intrinsic_count : int{pixel_aspect};

  using FrameBlock = Matrix<double, Block, Block>;
  /// A row of a block in whole vectors of four floats.
  static constexpr int padded_block = (Block + 3) / 4 * 4;
};

/// Returns run(shape) for the layout's shape.
template <class Run>
auto with_shape(const BundleLayout& layout, Run run) {
  constexpr int with_lens = pose_size + lens_size;
  if (layout.block_size == pose_size) {
    return layout.is_general ? run(ProblemShape<pose_size, true>{}) : run(ProblemShape<pose_size, false>{});
  }
  return layout.is_general ? run(ProblemShape<with_lens, true>{}) : run(ProblemShape<with_lens, false>{});
}

}  // namespace lktrack::solver
