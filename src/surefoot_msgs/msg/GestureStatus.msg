# Published while a gesture is played, and as it ends.
builtin_interfaces/Time stamp
uint32 number
float64 clock  # s within the motion
float64 share  # of the motion that the joints follow: 0 in the stance, 1 once they are raised
bool done
string reason  # why it was not played to its end, or else empty
