<?xml version="1.0"?>
<package format="3">
  <name>control_msgs</name>
  <version>0.1.0</version>
  <description>The action FollowJointTrajectory, for the ROS 2 wheels, which lack it.</description>
  <maintainer email="maintainers@surefoot.invalid">Surefoot maintainers</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>
  <buildtool_depend>rosidl_default_generators</buildtool_depend>
  <depend>action_msgs</depend>
  <depend>builtin_interfaces</depend>
  <depend>std_msgs</depend>
  <depend>trajectory_msgs</depend>
  <exec_depend>rosidl_default_runtime</exec_depend>
  <member_of_group>rosidl_interface_packages</member_of_group>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
