# The body's posture, from the stance. It holds until the next, and all zeros are the stance.
float64 height  # m, of the base; negative in a squat
float64 roll    # rad, positive to the right
float64 pitch   # rad, positive forward
float64 yaw     # rad, positive to the left
