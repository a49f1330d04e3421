"""The task of the joints' own accelerations: posture, arm swing and smoothness."""

import numpy as np
import pinocchio as pin

from surefoot.control.whole_body.state import RobotState
from surefoot.control.whole_body.terms import RowTask
from surefoot.core.compiled import Flags, Indices, Tensor, compiled, dot, entry
from surefoot.core.signals import Array
from surefoot.robot.model.multibody import BASE
from surefoot.robot.model.posture import Posture
from surefoot.robot.model.robot import Robot
from surefoot.robot.sections.control import WholeBodyConfig

_LEG_WEIGHT = 1e-4  # only keeps a straight knee well posed
_GEAR_WEIGHT = 100.0
_REACHING = 0.02  # share of its weight that is left in an arm whose hand has a target
_BRACING = 20.0  # factor on the waist's weight then, or it would be flung in the arm's place
# A factor on the stiffness of the waist, which bears any load. More damping would rattle its gears.
_WAIST = 4.0
_STROKE_TIME = 0.15  # [s] in which an arm has to make its move
_FORE_AND_AFT = 0.8  # share of a joint's effect along x, for it to keep the arm clear of the hips
_HIP_SWING = 0.5  # [rad] each way, in a long stride
_MOST_SWING = 0.6  # [rad] of an arm's joint, each way
_RUNNING_SWING = 1.9  # factor on `arm_swing` in a run
_ELBOW, _ELBOW_USE = 1.1, 0.6  # [rad] by which a run bends an elbow, and the most of its room
_INWARD = 0.3  # share of its effect that may be toward the body, for a joint to join a fling
_FLING = 1.0  # [rad] of an arm's joint, for each radian of lean


class PostureTask(RowTask):
    """Costs w·‖a − a_posture‖² + w_a·‖a‖² + w_j·‖a − a_last‖², in one row for each joint.

    a_posture is critically damped toward the stance plus K·(q − stance), which swings the arms with
    the legs, plus a fling of the arms that goes with the lean. Further rows keep the couplings.
    A target's `joints` move that stance. A run bends the elbows, and swings the arms further.
    """

    _weights: Array
    _gains: Tensor  # of a walk, and of a run
    _inputs: Array
    _hands: Indices
    _stiffer: Array

    def __init__(self, robot: Robot, config: WholeBodyConfig) -> None:
        n, self._gears, self._stance = len(robot.stance), robot.gear_matrix, robot.stance
        super().__init__(np.pad(np.vstack([np.eye(n), self._gears]), ((0, 0), (6, 0))))
        self._legs, self._stiffer = robot.leg_sides >= 0, np.ones(n)
        self._stiffer[[j - 2 for j in robot.model.supports[robot.trunk] if j > BASE]] = _WAIST
        self._arms, self._hands = _Arms(robot), robot.hand_sides
        self._flings, self._inputs = self._arms.flings(), np.ones(3 * n + 5)
        self.tune(config)

    def tune(self, gains: WholeBodyConfig) -> None:
        n, k = len(self._stance), gains.posture_bandwidth
        # The waist yields to another task as far as any joint does.
        w = np.where(self._legs, _LEG_WEIGHT, gains.posture_weight / self._stiffer)
        total = w + gains.acceleration_weight + gains.jerk_weight
        self._weights = np.append(total, [_GEAR_WEIGHT] * len(self._gears))

        def linear(K: Array, carriage: Array) -> Array:
            """All is linear in (q, v, a_last, the four leans, 1)."""
            pull, stiffness = K - np.eye(n), k * k * self._stiffer
            spring = stiffness[:, None] * pull
            rest = stiffness * carriage - spring @ self._stance
            posture = np.column_stack([spring, 2 * k * pull, K, k * k * self._flings, rest])
            blend = w[:, None] * posture + gains.jerk_weight * np.eye(n, posture.shape[1], 2 * n)
            return np.vstack([blend / total[:, None], self._gears @ posture])

        walking = linear(self._arms.swing(gains.arm_swing), np.zeros(n))
        running = linear(self._arms.swing(_RUNNING_SWING * gains.arm_swing), self._arms.carriage)
        self._gains = np.array([walking, running])

    @entry
    def update(self, state: RobotState) -> None:
        inputs, n, lean = self._inputs, len(state.driven), state.target.lean
        for j in range(n):
            inputs[j], inputs[n + j], inputs[2 * n + j] = (
                state.q[7 + j] - state.joints[0, j],
                state.v[6 + j] - state.joints[1, j],
                state.last[j],
            )
        for j, part in enumerate((lean.real, -lean.real, lean.imag, -lean.imag)):
            inputs[3 * n + j] = max(part, 0.0)
        self._ask(state.target.running)
        reaching = state.hands[0]["anchor"] + state.hands[1]["anchor"] > 0
        for joint, side in enumerate(self._hands):
            if reaching and self._stiffer[joint] > 1:
                self.weights[joint] *= _BRACING
            if side >= 0 and state.hands[side]["anchor"]:
                self.weights[joint] *= 1 - (1 - _REACHING) * state.free[joint]
        for joint, driven in enumerate(state.driven):
            for row in range(driven * len(self.rows)):
                if self.rows[row, 6 + joint]:  # or the whole body would move to bring it home
                    self.weights[row] = 0.0

    @compiled
    def _ask(self, running: float) -> None:
        for row in range(len(self.rows)):
            wanted = dot(self._inputs, self._gains[0, row])
            if running:
                wanted += running * (dot(self._inputs, self._gains[1, row]) - wanted)
            self.rows[row, -1], self.weights[row] = -wanted, self._weights[row]


class _Arms:
    """Reads from the centroidal momentum matrix, in the stance, how the arms can be of use."""

    def __init__(self, robot: Robot) -> None:
        q, (lower, upper) = robot.standing.configuration, robot.position_limits
        momenta = pin.computeCentroidalMap(robot.model, robot.model.createData(), q)[:, 6:]
        self._robot, self._linear, self._angular = robot, momenta[:3], momenta[3:]
        stroke = np.zeros(len(lower))
        for arm in robot.arms:
            stroke[arm] = _STROKE_TIME * robot.model.velocityLimit[6:][arm]
        stroke[abs(robot.gear_matrix).any(axis=0)] = 0.0
        # How far each joint can go down and up. Those of the legs and the trunk stay.
        self._room = np.clip([robot.stance - lower, upper - robot.stance], 0.0, stroke)
        self.carriage = self._carriage()

    def _carriage(self) -> Array:
        """Return the move from the stance that lifts the forearms ahead, as a runner holds them."""
        robot, moves = self._robot, np.zeros(len(self._robot.stance))
        lower, upper = robot.position_limits
        for elbow in (hand.elbow for hand in robot.hands):
            if elbow is not None and self._fore_and_aft()[elbow] and self._room[:, elbow].any():
                room = (upper if self._linear[0, elbow] > 0 else lower)[elbow] - robot.stance[elbow]
                moves[elbow] = np.clip(_ELBOW_USE * room, -_ELBOW, _ELBOW)
        return moves

    def _fore_and_aft(self) -> Flags:
        return abs(self._linear[0]) > _FORE_AND_AFT * np.linalg.norm(self._linear, axis=0)

    def swing(self, share: float) -> Array:
        """Return the K for which arms that follow K·q cancel a `share` of the legs' yaw momentum.

        It is less if their ranges or speeds would not do.
        """
        room, yaw = np.minimum(self._room.min(axis=0), _MOST_SWING), self._angular[2]
        direction = self._fore_and_aft() * room**2 * yaw
        if not direction.any():
            return np.zeros((len(yaw), len(yaw)))
        legs, hips = np.zeros(len(yaw)), [leg.hip for leg in self._robot.legs]
        legs[hips] = yaw[hips]
        direction *= share / direction.dot(yaw)
        use = _HIP_SWING * abs(legs).sum() * abs(direction) / np.maximum(room, 1e-9)
        return -np.outer(direction, legs) / max(use.max(), 1.0)

    def flings(self) -> Array:
        """Return as columns the moves that add to a lean forward, back, left and right.

        No arm moves toward the body.
        """
        posture = Posture(self._robot.model, self._robot.standing.configuration)
        outward = np.zeros(len(self._room[0]))
        for arm in self._robot.arms:
            outward[arm] = np.sign(posture.origin(arm[-1])[1]) * self._linear[1, arm]
        columns = []
        for effect in (self._angular[1], -self._angular[1], -self._angular[0], self._angular[0]):
            room = np.minimum(np.where(effect > 0, self._room[1], self._room[0]), 1.0)
            clear = np.sign(effect) * outward > -_INWARD * np.linalg.norm(self._linear, axis=0)
            gain = clear * (room > 0) * effect
            columns.append(_FLING * room * gain / max(abs(gain).max(), 1e-9))
        return np.transpose(columns)
