# Where a foot is to land: the centre of its sole, x forward. On level ground, x, y and yaw count.
uint8 LEFT=0
uint8 RIGHT=1

uint8 side
geometry_msgs/Pose pose
