# TBB, Highway and Eigen come from the system, or else from pinned releases.
include(FetchContent)

function(agmen_fetch name repository tag)
  string(TOUPPER ${name} upper)
  if(NOT FETCHCONTENT_SOURCE_DIR_${upper} AND NOT EXISTS ${FETCHCONTENT_BASE_DIR}/${name}-src/CMakeLists.txt)
    execute_process(COMMAND git ls-remote --exit-code ${repository} ${tag}
      RESULT_VARIABLE unreachable TIMEOUT 30 OUTPUT_QUIET ERROR_QUIET)
    if(unreachable)
      message(FATAL_ERROR "${name} is not installed, and git could not fetch it. On Debian, run:\n"
        "  sudo apt-get install libtbb-dev libhwy-dev libeigen3-dev")
    endif()
  endif()
  FetchContent_Declare(${name} GIT_REPOSITORY ${repository} GIT_TAG ${tag} GIT_SHALLOW ON SYSTEM ${ARGN})
  FetchContent_MakeAvailable(${name})
  set(${name}_SOURCE_DIR ${${name}_SOURCE_DIR} PARENT_SCOPE)
  set(AGMEN_FETCHED ON PARENT_SCOPE)
endfunction()

# So that the variables below set their options.
set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
set(CMAKE_POLICY_DEFAULT_CMP0126 NEW)
set(CMAKE_POLICY_VERSION_MINIMUM 3.5)

find_package(TBB QUIET)
if(NOT TBB_FOUND)
  set(TBB_TEST OFF)
  set(TBB_STRICT OFF)
  set(TBBMALLOC_BUILD OFF)
  set(TBB_DISABLE_HWLOC_AUTOMATIC_SEARCH ON)
  agmen_fetch(tbb https://github.com/uxlfoundation/oneTBB.git v2022.1.0)
endif()

find_package(hwy QUIET)
if(NOT hwy_FOUND)
  set(HWY_ENABLE_CONTRIB OFF)
  set(HWY_ENABLE_EXAMPLES OFF)
  set(HWY_ENABLE_INSTALL OFF)
  set(HWY_ENABLE_TESTS OFF)
  set(HWY_FORCE_STATIC_LIBS ON)
  agmen_fetch(hwy https://github.com/google/highway.git 1.2.0)
  if(NOT TARGET hwy::hwy)
    add_library(hwy::hwy ALIAS hwy)
  endif()
endif()

find_package(Eigen3 QUIET)
if(NOT Eigen3_FOUND)
  # Only its headers are needed, so its own build is not run.
  agmen_fetch(eigen https://gitlab.com/libeigen/eigen.git 3.4.0 SOURCE_SUBDIR none)
  add_library(Eigen3::Eigen INTERFACE IMPORTED)
  target_include_directories(Eigen3::Eigen INTERFACE ${eigen_SOURCE_DIR})
endif()
