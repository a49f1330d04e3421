# Where the gait is, in the odometry frame. Plans and patterns carry on from it.
uint8 STAND=0
uint8 START=1
uint8 SINGLE_SUPPORT=2
uint8 DOUBLE_SUPPORT=3
uint8 STOP=4
uint8 FLIGHT=5

builtin_interfaces/Time stamp
uint8 phase
float64 remaining    # s left in this phase
uint32 step_count    # lift-offs so far
Footstep step        # the latest step, as balance has moved it
float64[12] feet     # left then right sole, where each is or will land, each as Footstep.pose
float64[2] com       # m, reference
float64[2] dcm       # m, reference
float64[2] zmp       # m, reference
float64[2] dcm_error # m, the estimate less the reference
bool stumbling       # on both feet, and in need of a step at once
bool settled         # standing, and no longer swaying
float64 unevenness   # from 0 to 1, as the feet have felt it in the last few steps
bool learned         # a policy has the robot
string held_by       # a behaviour that has the robot and takes no walking commands, if any
float64 skid         # [rad] how far a foot has turned on the ground in its latest stance
bool stalling        # the controller has lately missed many ticks in a row
