cmake_minimum_required(VERSION 3.25)
project(agmen VERSION 0.1.0 LANGUAGES CXX)

option(AGMEN_PYTHON "Build the Python extension" OFF)
option(AGMEN_TESTS "Build the C++ tests" OFF)
option(AGMEN_BENCHMARKS "Build the Google Benchmark suite" OFF)
option(AGMEN_SANITIZE "Build with Clang's AddressSanitizer and UBSan; the tests then include the fuzzers" OFF)
set(AGMEN_SIMD_TARGETS "HWY_AVX3|HWY_AVX2|HWY_NEON|HWY_EMU128|HWY_SCALAR"
    CACHE STRING "Highway targets to compile and choose between at run time")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(cmake/Dependencies.cmake)

if(AGMEN_SANITIZE)
  # Highway forces inlining if __OPTIMIZE__ is defined, and one instrumented file then takes minutes.
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -g1 -U__OPTIMIZE__")
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  # The counters guide the fuzzers, which share this build with the tests.
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all
    -fsanitize-coverage=inline-8bit-counters,pc-table)
  add_link_options(-fsanitize=address,undefined)
endif()

file(GLOB_RECURSE kernel_sources CONFIGURE_DEPENDS kernel/src/*.cc)
add_library(agmen STATIC ${kernel_sources})
add_library(agmen::agmen ALIAS agmen)
set_target_properties(agmen PROPERTIES CXX_VISIBILITY_PRESET hidden)
target_compile_features(agmen PUBLIC cxx_std_20)
# Fused multiply-adds round differently from CPU to CPU, in inline code of the headers too.
target_compile_options(agmen PUBLIC -ffp-contract=off PRIVATE -fno-math-errno)
# GCC otherwise copies structs of vectors 16 bytes at a time, which stalls the wide load that follows.
include(CheckCXXCompilerFlag)
check_cxx_compiler_flag("-mmove-max=512 -mstore-max=512" AGMEN_HAS_MOVE_MAX)
if(AGMEN_HAS_MOVE_MAX)
  target_compile_options(agmen PRIVATE -mmove-max=512 -mstore-max=512)
endif()
target_include_directories(agmen PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/kernel/include> $<INSTALL_INTERFACE:include>)

# What our own targets need to see the private headers.
add_library(agmen_internal INTERFACE)
target_include_directories(agmen_internal INTERFACE kernel/src)
target_compile_definitions(agmen_internal INTERFACE "HWY_DISABLED_TARGETS=~(${AGMEN_SIMD_TARGETS})")
target_compile_options(agmen_internal INTERFACE -Wall -Wextra -Wno-psabi
  # GCC 12 warns falsely inside std::string concatenation.
  $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
# Highway's NEON target includes AES, and GCC cannot inline its vectors' constructors into code
# built without it. No AES instruction is generated.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64 AND NOT CMAKE_CXX_FLAGS MATCHES "-march=|-mcpu=")
  target_compile_options(agmen_internal INTERFACE -march=armv8-a+crypto)
endif()
target_link_libraries(agmen PUBLIC Eigen3::Eigen
  PRIVATE hwy::hwy TBB::tbb $<BUILD_INTERFACE:agmen_internal>)

target_precompile_headers(agmen PRIVATE <algorithm> <array> <atomic> <cmath> <functional> <memory>
  <mutex> <numeric> <optional> <span> <string> <vector>)

if(NOT SKBUILD AND NOT AGMEN_FETCHED)
  include(cmake/Install.cmake)
endif()
if(AGMEN_PYTHON)
  add_subdirectory(python/bindings)
endif()
if(AGMEN_TESTS)
  enable_testing()
  add_subdirectory(tests/kernel)
  add_subdirectory(tests/scenes)
  if(AGMEN_SANITIZE)
    add_subdirectory(tests/fuzz)
  endif()
endif()
if(AGMEN_BENCHMARKS)
  add_subdirectory(bench)
endif()
