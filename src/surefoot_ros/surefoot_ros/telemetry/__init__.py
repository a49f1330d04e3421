"""The robot as the usual ROS tools want to see it."""
