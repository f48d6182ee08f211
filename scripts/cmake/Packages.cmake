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

set(licences "${CMAKE_INSTALL_DOCDIR}/licences")
include(Licences)

if(LKTRACK_PORTABLE)
  set(CPACK_GENERATOR TXZ)
  set(CPACK_PACKAGE_FILE_NAME "lktrack-${PROJECT_VERSION}-linux-x86_64")
else()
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

set(CPACK_STRIP_FILES ON)
include(CPack)
