uint8 LEFT=0
uint8 RIGHT=1

uint8 side
float64[4] pose      # x, y, z, yaw of the sole's centre, in the odometry frame
float64[3] velocity  # vx, vy, yaw rate of the walk during this step
