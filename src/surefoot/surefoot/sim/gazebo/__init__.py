"""The Gazebo plant."""
