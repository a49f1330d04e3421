"""Surefoot's stages as ROS 2 nodes. These modules may change between releases."""

# Each node lives in the module of its name.
NODES = (
    "sim_bridge",
    "state_estimator",
    "footstep_planner",
    "pattern_generator",
    "balance_controller",
    "whole_body_controller",
)
