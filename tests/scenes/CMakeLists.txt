add_executable(state_hashes state_hashes.cc)
target_compile_options(state_hashes PRIVATE -O1)
target_link_libraries(state_hashes PRIVATE agmen agmen_internal)
add_dependencies(kernel_tests state_hashes)
