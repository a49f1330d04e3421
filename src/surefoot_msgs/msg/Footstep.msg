uint8 LEFT=0
uint8 RIGHT=1

uint8 side
float64[6] pose      # x, y, z, yaw of the sole's centre in the odometry frame; then the ground's
                     # rise for each metre along the sole's x and y
float64[3] velocity  # vx, vy, yaw rate of the walk during this step
float64 care         # from 0 on level ground to 1 on uneven: flat feet, lifted higher
float64 stretch 1.0  # its duration, over the usual one
float64[2] edges     # m to clear before the foot moves on, and before it comes down
float64[4] room      # m, the least x, y and the most x, y by which it may be moved, along its own
                     # axes; infinite unless the foothold is on the map
bool running         # it lands after a flight, and no double support follows
