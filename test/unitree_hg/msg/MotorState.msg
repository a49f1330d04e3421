uint8 mode
float32 q             # rad
float32 dq            # rad/s
float32 ddq           # rad/s^2
float32 tau_est       # N m
int16[2] temperature  # degrees C: casing, winding
float32 vol           # V
uint32[2] sensor
uint32 motorstate
uint32[4] reserve
