# The bridge's mode, published when it changes.
uint8 PASSIVE=0   # nothing is sent to the motors
uint8 RISING=1    # the joints go to the stance, and hold it until the feet bear weight
uint8 STANDING=2
uint8 WALKING=3
uint8 DAMPING=4   # a fault is latched until the next call of arm
uint8 HOLDING=5   # likewise, but the joints hold their pose on stiff springs; HOISTED ends by itself
uint8 FALLING=6   # it braces, stretches out on the floor, and then damps
uint8 GETTING_UP=7
uint8 LYING_DOWN=8  # which ends in PASSIVE

uint8 NONE=0
uint8 EMERGENCY_STOP=1
uint8 FALL=2
uint8 HOISTED=3
uint8 STALE_SENSORS=4
uint8 BAD_SENSORS=5
uint8 JOINT_LIMIT=6
uint8 SOLVER=7
uint8 WATCHDOG=8
uint8 MOTOR=9
uint8 POLICY=10
uint8 SHUTDOWN=11

builtin_interfaces/Time stamp
uint8 mode
uint8 fault
string reason  # the fault in words; or, while it balances, why it stands and takes no commands
bool ready     # passive: the robot and the controller are there; rising: the stance is reached
