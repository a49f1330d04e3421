# An example for a humanoid of a person's size. nav2.launch.py moves the topics into its namespace.
# The planner and the recovery behaviours are Nav2's defaults, whose names differ by release.
/**/bt_navigator:
  ros__parameters:
    robot_base_frame: base_footprint
    odom_topic: odom
    bt_loop_duration: 50  # ms
    default_server_timeout: 1000  # ms; the controller's nodes come first on a busy computer

/**/behavior_server:
  ros__parameters:
    robot_base_frame: base_footprint
    max_rotational_vel: 0.5
    min_rotational_vel: 0.2

/**/controller_server:
  ros__parameters:
    controller_frequency: 10.0  # a new velocity counts only from the next step
    failure_tolerance: 1.0
    goal_checker_plugins: [general_goal_checker]  # as the behaviour tree of Kilted names it
    general_goal_checker:
      plugin: nav2_controller::SimpleGoalChecker
      xy_goal_tolerance: 0.2  # the robot takes a step or two to stop
      yaw_goal_tolerance: 0.25
    controller_plugins: [FollowPath]
    FollowPath:
      plugin: nav2_regulated_pure_pursuit_controller::RegulatedPurePursuitController
      desired_linear_vel: 0.4
      lookahead_dist: 0.8  # beyond the steps that are planned already
      approach_velocity_scaling_dist: 1.0
      regulated_linear_scaling_min_speed: 0.15
      rotate_to_heading_angular_vel: 0.4
      max_angular_accel: 20.0  # no limit, since the measured rate swings with each step
      transform_tolerance: 0.5

/**/local_costmap:
  ros__parameters:
    global_frame: odom
    robot_base_frame: base_footprint
    robot_radius: 0.35
    rolling_window: true
    width: 4
    height: 4
    resolution: 0.05
    plugins: [obstacle_layer, inflation_layer]
    obstacle_layer:
      plugin: nav2_costmap_2d::ObstacleLayer
      observation_sources: depth
      depth:
        topic: /points
        data_type: PointCloud2
        clearing: true
        min_obstacle_height: 0.3  # what is lower is left to the footstep planner
        max_obstacle_height: 2.0
    inflation_layer:
      plugin: nav2_costmap_2d::InflationLayer
      inflation_radius: 0.9
      cost_scaling_factor: 3.0

/**/global_costmap:
  ros__parameters:
    global_frame: map
    robot_base_frame: base_footprint
    robot_radius: 0.35
    resolution: 0.05
    update_frequency: 1.0
    track_unknown_space: true
    plugins: [static_layer, inflation_layer]
    static_layer:
      plugin: nav2_costmap_2d::StaticLayer
      map_topic: /map
    inflation_layer:
      plugin: nav2_costmap_2d::InflationLayer
      inflation_radius: 0.9
      cost_scaling_factor: 3.0
