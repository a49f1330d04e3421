# DDS matches types by their names, so this has to be a package of its own, called as ros2_control's is.
project(control_msgs)
include(../cmake/ros_wheels.cmake)
set(AMENT_CMAKE_UNINSTALL_TARGET OFF)  # surefoot_msgs has that target

find_package(ament_cmake REQUIRED)
find_package(action_msgs REQUIRED)
find_package(trajectory_msgs REQUIRED)
find_package(rosidl_default_generators REQUIRED)

rosidl_generate_interfaces(${PROJECT_NAME}
  msg/JointTolerance.msg msg/JointComponentTolerance.msg action/FollowJointTrajectory.action
  DEPENDENCIES builtin_interfaces std_msgs trajectory_msgs)

ament_export_dependencies(rosidl_default_runtime)
ament_package()
