# The steps that follow origin. The last one leaves the feet side by side.
GaitStatus origin
Footstep[] steps
