# Builds this package against ROS 2 from Python wheels. On an installed ROS it does nothing.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
execute_process(
  COMMAND "${Python3_EXECUTABLE}" -c
    "from importlib.metadata import distribution as d; print(d('ros-ament-cmake-core').locate_file('').parents[2])"
  RESULT_VARIABLE wheels_missing
  OUTPUT_VARIABLE wheels_prefix OUTPUT_STRIP_TRAILING_WHITESPACE
  ERROR_QUIET)
if(wheels_missing)
  return()
endif()

list(APPEND CMAKE_PREFIX_PATH "${wheels_prefix}")
set(ENV{AMENT_PREFIX_PATH} "$ENV{AMENT_PREFIX_PATH}:${wheels_prefix}")

# The wheels' Python targets name include folders of the machine that built them.
function(forget_foreign_includes)
  get_directory_property(imported IMPORTED_TARGETS)
  list(FILTER imported INCLUDE REGEX "__rosidl_generator_py$")
  set_property(TARGET ${imported} PROPERTY INTERFACE_INCLUDE_DIRECTORIES "")
endfunction()
cmake_language(DEFER CALL forget_foreign_includes)
