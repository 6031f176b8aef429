find_package(Python 3.14 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m pybind11 --cmakedir
  OUTPUT_VARIABLE pybind11_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(pybind11 3.0 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
pybind11_add_module(_core NO_EXTRAS ${sources})
target_link_libraries(_core PRIVATE agmen agmen_internal)
# The bindings hold no logic, so they are compiled for build time.
target_compile_options(_core PRIVATE -O1)
target_precompile_headers(_core PRIVATE <pybind11/numpy.h> <pybind11/stl.h>)

set(stub ${CMAKE_CURRENT_BINARY_DIR}/_core.pyi)
add_custom_command(TARGET _core POST_BUILD VERBATIM BYPRODUCTS ${stub}
  COMMAND ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/write_stub.py $<TARGET_FILE:_core> ${stub})

if(SKBUILD)
  install(TARGETS _core DESTINATION agmen COMPONENT python)
  install(FILES ${stub} DESTINATION agmen COMPONENT python)
  if(NOT TBB_FOUND)
    # TBB must be a shared library, so a fetched one goes beside the module.
    install(TARGETS tbb LIBRARY DESTINATION agmen COMPONENT python NAMELINK_SKIP)
    set_target_properties(_core PROPERTIES INSTALL_RPATH $ORIGIN)
  endif()
else()
  # A development build makes python/agmen importable where it lies. Removing the old module first
  # leaves it whole for the processes that have it loaded.
  set(package ${PROJECT_SOURCE_DIR}/python/agmen)
  add_custom_command(TARGET _core POST_BUILD VERBATIM
    COMMAND ${CMAKE_COMMAND} -E rm -f ${package}/$<TARGET_FILE_NAME:_core>
    COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:_core> ${stub} ${package})
endif()
