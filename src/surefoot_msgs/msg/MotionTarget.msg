# What balance asks of the whole body for one tick, in the odometry frame.
builtin_interfaces/Time stamp
float64[] configuration        # as in the State that this answers
float64[] velocity
float64 vertical_acceleration  # m/s^2, of the CoM
float64 ground_height          # m, at the ZMP
float64[2] zmp                 # m, the point through which the ground is to push
float64[2] zmp_reference       # m, the pattern's ZMP before feedback
float64[12] feet               # left then right sole, each as Footstep.pose
float64[6] swing_velocity      # of the first foot that is not in contact
float64[6] swing_acceleration
float64[6] pitches             # left then right: angle (positive with the heel up), rate, acceleration
float64[2] lean                # rad, of the upper body, forward and leftward
bool[2] contact                # the feet that may bear weight
float64[2] loads               # the share of the weight that each may bear; 1 is no limit
float64[3] payload             # as in State
bool standing                  # with no step in view
float64[2] com                 # m, as balance takes it to be
float64[2] dcm                 # m, the capture point, likewise
float64 com_height             # m, likewise
float64 com_climb              # m/s, likewise
uint8 fault                    # as in SafetyStatus; if nonzero, nothing is asked
float64[6] attitude            # rad, the base's roll, pitch and yaw against the feet; then their rates
float64[] joints               # empty, or four rows with a column for each joint: its offset from the
                               # stance, its velocity, its acceleration, and 1 if it is held there
float64[] hands                # empty, or for each hand: its anchor as in ManipulationCommand; in that
                               # frame its position, velocity, acceleration and quaternion (zeros if
                               # free); the force that it bears, that of the squeeze, and a torque
float64[12] second_swing       # in flight: the right foot's velocity, then its acceleration
float64 running                # from 0 to 1, as the arms and the trunk take up their part in a run
