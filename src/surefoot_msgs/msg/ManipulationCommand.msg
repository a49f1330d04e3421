# One target for the posture, a hand, the gaze, some joints or the grasp. It holds until the next.
uint8 POSTURE=0  # values: height, roll, pitch and yaw
uint8 HAND=1     # values: x, y, z, and perhaps a quaternion x, y, z, w
uint8 GAZE=2     # values: x, y, z
uint8 JOINTS=3   # values: rad, a row of the joints for each of the times
uint8 GRASP=4    # values: the squeeze in N, or none for as much as the load needs
uint8 STATUS=5   # only asks for one

uint8 FREE=0     # releases the part
uint8 ODOM=1
uint8 BASE=2

builtin_interfaces/Time stamp
uint32 number            # which a ManipulationStatus repeats when the command has ended; 0 for none
uint8 part
uint8 anchor
uint8 side               # of a hand: 0 left, 1 right
float64[] values
string[] joints
float64[] times          # s from now
float64[] velocities     # as the values, or empty
float64[] accelerations
