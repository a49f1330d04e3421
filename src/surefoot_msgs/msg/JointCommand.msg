# Motors apply: torque + stiffness * (position - q) + damping * (velocity - v).
builtin_interfaces/Time stamp  # of the sensor sample that this answers
float64[] torque               # N m
float64[] position             # rad
float64[] velocity             # rad/s
float64[] stiffness            # N m/rad
float64[] damping              # N m s/rad
string fallback                # why this is a fallback command; empty when it is not
uint8 fault                    # as in SafetyStatus; if nonzero, the robot cannot be balanced
