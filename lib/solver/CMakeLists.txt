lktrack_add_module(solver
  SOURCES backend.cpp bundle_layout.cpp cpu/cpu_bundle.cpp cpu/cpu_poses.cpp cpu/tile_cholesky.cpp
  PUBLIC lktrack_core
  PRIVATE Eigen3::Eigen)
target_compile_options(lktrack_solver PRIVATE -fopenmp-simd)
if(NOT LKTRACK_SANITIZE)
  target_compile_options(lktrack_solver PRIVATE -O3)
endif()

if(LKTRACK_CUDA)
  target_link_libraries(lktrack_solver PRIVATE lktrack_cuda)
else()
  target_sources(lktrack_solver PRIVATE no_cuda.cpp)
endif()
