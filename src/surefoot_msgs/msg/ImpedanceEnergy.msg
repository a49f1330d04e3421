# The impedance layer's energy balance, in J: stored = injected + supplied - dissipated - given.
builtin_interfaces/Time stamp
float64 stored      # in the springs
float64 given       # to the joints, since the start
float64 dissipated  # by the dampers
float64 supplied    # by constant forces and gravity compensation
float64 injected    # by changes of stiffness and set-point
float64 tank        # left to pay for such changes
float64 margin      # stored + tank: the most that can still be given without a source
float64 power       # W, at the springs' own ports, sources included
