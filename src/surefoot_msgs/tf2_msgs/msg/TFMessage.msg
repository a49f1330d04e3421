geometry_msgs/TransformStamped[] transforms
