# The simulated robot's true energy balance, in J. Work and losses are sums since the start.
builtin_interfaces/Time stamp
float64 kinetic
float64 potential      # of gravity, and of compliant joints
float64 motor_work     # the integral of torque * velocity over all joints
float64 external_work  # of pushes and the gantry
float64 friction_loss  # within joints
float64 contact_loss   # to the ground, to other links and to the joints' stops
float64 residual       # the gain in energy that none of these explains
