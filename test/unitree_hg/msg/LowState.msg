uint32[2] version
uint8 mode_pr
uint8 mode_machine  # the kind of robot
uint32 tick         # ms
IMUState imu_state  # in the pelvis
MotorState[35] motor_state
uint8[40] wireless_remote
uint32[4] reserve
uint32 crc
