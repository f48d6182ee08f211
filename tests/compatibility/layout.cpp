// Prints the size of each struct of lktrack.hpp, the place and type of each member, and the defaults.

#include <cstdio>
#include <lktrack/lktrack.hpp>
#include <typeinfo>

namespace {

template <class Struct, class... Members>
void print_layout(Members Struct::*... members) {
  const Struct object{};
  const auto offset = [&](const auto& member) {
    return reinterpret_cast<const char*>(&member) - reinterpret_cast<const char*>(&object);
  };
  std::printf("%s %zu\n", typeid(Struct).name(), sizeof object);
  (std::printf("  %td %s\n", offset(object.*members), typeid(Members).name()), ...);
}

}  // namespace

int main() {
  using O = lktrack::SessionOptions;
  using T = lktrack::TrackedPoint;
  using F = lktrack::TrackedFrame;
  using C = lktrack::CameraPose;
  using S = lktrack::ScenePoint;
  using R = lktrack::SessionResult;
  print_layout(&O::width, &O::height, &O::camera_file, &O::focal, &O::max_features, &O::solve,
               &O::close_loops, &O::tracker, &O::solver);
  print_layout(&T::track_id, &T::x, &T::y, &T::error, &T::is_last);
  print_layout(&F::frame, &F::time, &F::points);
  print_layout(&C::frame, &C::time, &C::solved, &C::segment, &C::position, &C::rotation, &C::focal, &C::rmse);
  print_layout(&S::segment, &S::position, &S::track_ids);
  print_layout(&R::last_frames, &R::poses, &R::points, &R::warnings);
  const O options;
  std::printf("Session %zu, defaults %g %d %d %d %s %s\n", sizeof(lktrack::Session), options.focal,
              options.max_features, options.solve, options.close_loops, options.tracker.c_str(),
              options.solver.c_str());
}
