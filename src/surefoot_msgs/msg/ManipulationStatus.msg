# The posture and the hands, in the odometry frame.
uint8 OPEN=0
uint8 CLOSING=1
uint8 HOLDING=2
uint8 PUTTING_BACK=3
uint8 OPENING=4

builtin_interfaces/Time stamp
bool active            # whether any target is in force, or the body is on its way back from one
float64[] posture      # m and rad: the height, roll, pitch and yaw that the body follows
float64[] positions    # m, x, y and z of the left and then the right hand
float64[2] shortfalls  # m, of each hand from its target
float64[6] forces      # N, that each hand bears; a load is negative along z
float64 squeeze        # N
uint8 phase            # of the grasp
float64 pace           # the share of the top speeds that the posture and the load allow
float64[] approach     # m: empty, or the x and y of targets that the robot may walk up to
uint32 ended           # the number of a command that has just ended, or 0
string reason          # why that command was given up, or else the last grasp or trajectory
