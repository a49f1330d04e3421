# DDS matches types by their names, so this has to be a package of its own, called as tf2's is.
project(tf2_msgs)
include(../cmake/ros_wheels.cmake)
set(AMENT_CMAKE_UNINSTALL_TARGET OFF)  # surefoot_msgs has that target

find_package(ament_cmake REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(rosidl_default_generators REQUIRED)

rosidl_generate_interfaces(${PROJECT_NAME} msg/TFMessage.msg DEPENDENCIES geometry_msgs)

ament_export_dependencies(rosidl_default_runtime)
ament_package()
