if(LKTRACK_CUDA)
  lktrack_add_module(cuda
    SOURCES bundle.cu device_memory.cu devices.cu increments.cu poses.cu
    PRIVATE lktrack_core lktrack_solver)
  target_compile_options(lktrack_cuda PRIVATE --threads=2 -Xfatbin=-compress-all)
endif()
