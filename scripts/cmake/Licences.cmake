# Installs the licences of what is compiled in, as Debian records them, into the folder `licences`.

set(contained libcli11-dev libeigen3-dev libffmpeg-nvenc-dev nlohmann-json3-dev opencl-clhpp-headers)
if(LKTRACK_CUDA)
  file(REAL_PATH "${CMAKE_CUDA_COMPILER}" nvcc)
  cmake_path(GET nvcc PARENT_PATH cuda_programs)
  file(GLOB cuda_terms "${cuda_programs}/../EULA.txt" "/usr/share/doc/cuda-cudart-[0-9]*/copyright"
       "${cuda_programs}/../dist-info/nvidia_cuda_runtime*/licenses/*")
  list(POP_FRONT cuda_terms cuda_licence)
  install(FILES ${cuda_licence} DESTINATION "${licences}" RENAME cuda-runtime)
endif()

if(LKTRACK_PORTABLE)
  list(APPEND contained zlib1g-dev)
  install(DIRECTORY "${LKTRACK_DEPS}/licences/" "${LKTRACK_DEPS}/share/licenses/opencv4/" DESTINATION "${licences}")
  target_link_options(lktrack PRIVATE "LINKER:-Map=${PROJECT_BINARY_DIR}/lktrack.map")  # For check-licences.sh.
  # Debian's records point to these texts and do not repeat them.
  foreach(text Apache-2.0 GPL-3 LGPL-2.1 MPL-2.0)
    install(FILES "/usr/share/common-licenses/${text}" DESTINATION "${licences}")
  endforeach()
else()
  list(APPEND contained libfmt-dev libspdlog-dev)
endif()

foreach(package ${contained})
  install(FILES "/usr/share/doc/${package}/copyright" DESTINATION "${licences}" RENAME ${package} OPTIONAL)
endforeach()
