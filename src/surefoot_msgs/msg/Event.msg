# Something that a run's account tells. The planner publishes refusals, and the simulator what it
# sees. A report adds the faults from safety, and the dropped gestures from gesture_status.
uint8 PUSH=0
uint8 FAULT=1
uint8 FALL=2
uint8 REFUSAL=3
uint8 DROPPED_GESTURE=4
uint8 SELF_CONTACT=5
uint8 BUMP=6
uint8 RESET=7
uint8 BEHAVIOUR=8
uint8 MANIPULATION=9

builtin_interfaces/Time stamp
uint8 kind
string text
