foreach(reader mission snapshot)
  add_executable(${reader}_fuzzer ${reader}_fuzzer.cc)
  target_link_options(${reader}_fuzzer PRIVATE -fsanitize=fuzzer)
  target_link_libraries(${reader}_fuzzer PRIVATE agmen agmen_internal)
endforeach()

# Given files rather than a folder, a fuzzer runs each once.
file(GLOB found CONFIGURE_DEPENDS found/*.agmen)
file(GLOB fixtures ../python/fixtures/*.agmen)
add_test(NAME fuzzed_snapshots COMMAND snapshot_fuzzer ${found} ${fixtures})
add_test(NAME fuzzed_missions COMMAND mission_fuzzer ${PROJECT_SOURCE_DIR}/data/river_raid.mis)
