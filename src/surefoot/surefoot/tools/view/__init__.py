"""The view in a browser: of a simulation, of a robot on ROS 2, or of a log."""
