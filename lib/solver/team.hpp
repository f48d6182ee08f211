#pragma once

// The solver's steps are written once, for a "team" of threads that share one item of work:
//
//   rank(), size()   this thread's place in the team
//   index(), count() the team's place among those that share a loop
//   sum(m)           replaces every member's matrix m by the team's total, added in a fixed order
//   sync()           makes the members' writes to memory visible to each other
//
// On CUDA a team is part of a warp, a block or the whole grid. On the CPU it is one thread.

#include "math/matrix.hpp"

namespace lktrack::solver {

struct SoloTeam {
  LKTRACK_HD int rank() const { return 0; }
  LKTRACK_HD int size() const { return 1; }
  LKTRACK_HD int index() const { return 0; }
  LKTRACK_HD int count() const { return 1; }
  template <int Rows, int Cols>
  LKTRACK_HD void sum(Matrix<double, Rows, Cols>& /*total*/) const {}
  LKTRACK_HD void sync() const {}
};

template <class Team>
LKTRACK_HD double team_total(const Team& team, double value) {
  Vector<double, 1> total{value};
  team.sum(total);
  return total[0];
}

}  // namespace lktrack::solver
