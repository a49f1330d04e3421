uint8 mode_pr           # 0: the ankles take pitch and roll
uint8 mode_machine      # as in the state
MotorCmd[35] motor_cmd  # the G1 uses the first 29
uint32[4] reserve
uint32 crc              # over the C struct
