find_package(benchmark REQUIRED)

# One executable per file: <name>_bench.
add_custom_target(benchmarks)
file(GLOB sources CONFIGURE_DEPENDS *_bench.cc)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE agmen agmen_internal benchmark::benchmark_main)
  add_dependencies(benchmarks ${name})
endforeach()
