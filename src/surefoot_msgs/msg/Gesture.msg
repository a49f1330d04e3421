# A rehearsed motion of the upper body. With no joints, it ends the gesture under way.
builtin_interfaces/Time stamp
uint32 number        # which its GestureStatus repeats
string[] joints
float64[] positions  # rad, a row of the joints after another
float64 period       # s between rows
float64 lead         # s for the way from the stance, and for the way back
uint32 cycles        # 0 unless it is rhythmic; then the last row is the first again
