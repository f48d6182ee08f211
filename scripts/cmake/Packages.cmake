# What `cmake --install` puts in place, and the two packages that CPack makes of it: a .deb from the ordinary
# build and an archive from the portable one.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

add_custom_command(OUTPUT lktrack.1 lktrack.bash
  COMMAND lktrack manual > lktrack.1
  COMMAND lktrack completion > lktrack.bash
  DEPENDS lktrack)
add_custom_target(lktrack_manual ALL DEPENDS lktrack.1 lktrack.bash)

install(TARGETS lktrack)
install(FILES "${PROJECT_BINARY_DIR}/lktrack.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
install(FILES "${PROJECT_BINARY_DIR}/lktrack.bash" RENAME lktrack
        DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
install(FILES LICENSE NOTICE README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
install(DIRECTORY sample_videos/walk DESTINATION "${CMAKE_INSTALL_DOCDIR}/sample_videos")
install(PROGRAMS scripts/batch-parallel.sh scripts/batch-slurm.sh scripts/regress.sh
        DESTINATION "${CMAKE_INSTALL_DATADIR}/lktrack")

# The licences of what is compiled in, as Debian records them.
set(contained libcli11-dev libeigen3-dev libffmpeg-nvenc-dev nlohmann-json3-dev opencl-clhpp-headers)
set(licences "${CMAKE_INSTALL_DOCDIR}/licences")
if(LKTRACK_CUDA)
  file(REAL_PATH "${CMAKE_CUDA_COMPILER}" nvcc)
  cmake_path(GET nvcc PARENT_PATH cuda_programs)
  file(GLOB cuda_terms "${cuda_programs}/../EULA.txt" "/usr/share/doc/cuda-cudart-[0-9]*/copyright"
       "${cuda_programs}/../dist-info/nvidia_cuda_runtime*/licenses/*")
  list(POP_FRONT cuda_terms cuda_licence)
  install(FILES ${cuda_licence} DESTINATION "${licences}" RENAME cuda-runtime)
endif()

if(LKTRACK_PORTABLE)
  list(APPEND contained libjpeg62-turbo-dev libpng-dev libyaml-cpp-dev zlib1g-dev)
  install(DIRECTORY "${LKTRACK_DEPS}/licences/" "${LKTRACK_DEPS}/share/licenses/opencv4/" DESTINATION "${licences}")
  target_link_options(lktrack PRIVATE "LINKER:-Map=${PROJECT_BINARY_DIR}/lktrack.map")  # For check-licences.sh.
  # Debian's records point to these texts and do not repeat them.
  foreach(text Apache-2.0 GPL-3 LGPL-2.1 MPL-2.0)
    install(FILES "/usr/share/common-licenses/${text}" DESTINATION "${licences}")
  endforeach()
  set(CPACK_GENERATOR TXZ)
  set(CPACK_PACKAGE_FILE_NAME "lktrack-${PROJECT_VERSION}-linux-x86_64")
else()
  list(APPEND contained libfmt-dev libspdlog-dev)
  install(FILES scripts/cmake/copyright TYPE DOC)
  set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/lktrack")
  install(TARGETS lktrack_api EXPORT lktrack INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
  install(DIRECTORY lib/api/lktrack TYPE INCLUDE)
  install(EXPORT lktrack NAMESPACE lktrack:: FILE lktrackConfig.cmake DESTINATION "${package_folder}")
  write_basic_package_version_file(lktrackConfigVersion.cmake COMPATIBILITY SameMinorVersion)
  install(FILES "${PROJECT_BINARY_DIR}/lktrackConfigVersion.cmake" DESTINATION "${package_folder}")
  install(DIRECTORY lib/api/example TYPE DOC)
  set(CPACK_GENERATOR DEB)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_MAINTAINER "The lktrack project")
  set(CPACK_DEBIAN_PACKAGE_SECTION video)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "pocl-opencl-icd | opencl-icd")
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Follows the features of a video in OpenCL, and solves its camera path.")
endif()

foreach(package ${contained})
  install(FILES "/usr/share/doc/${package}/copyright" DESTINATION "${licences}" RENAME ${package} OPTIONAL)
endforeach()

set(CPACK_STRIP_FILES ON)
include(CPack)
