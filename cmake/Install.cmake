# `cmake --install` gives find_package(agmen), which finds the system's TBB, Highway and Eigen again.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/agmen)
write_basic_package_version_file(agmenConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(TARGETS agmen EXPORT agmenTargets)
install(DIRECTORY kernel/include/ TYPE INCLUDE)
install(EXPORT agmenTargets NAMESPACE agmen:: DESTINATION ${config_dir})
install(FILES cmake/agmenConfig.cmake ${PROJECT_BINARY_DIR}/agmenConfigVersion.cmake
  DESTINATION ${config_dir})
