uint8 mode   # 1 enables the motor
float32 q    # rad
float32 dq   # rad/s
float32 tau  # N m
float32 kp   # N m/rad
float32 kd   # N m s/rad
uint32 reserve
