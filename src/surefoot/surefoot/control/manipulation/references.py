"""One tick of the posture, the hands, the grasp and the gaze."""

import numpy as np

from surefoot.control.manipulation.body import UpperBody
from surefoot.control.manipulation.gaze import Gaze
from surefoot.control.manipulation.grasp import Grasp
from surefoot.control.manipulation.hand import HandReference
from surefoot.control.manipulation.joints import JointReference
from surefoot.control.manipulation.loads import Loads, feels
from surefoot.control.manipulation.posture import PostureReference
from surefoot.core.buffers import Estimate
from surefoot.core.compiled import Struct, compiled, entry
from surefoot.core.signals import HAND_ROW, Anchor, HandRecords, Side, Triple, Triples
from surefoot.robot.config import Config
from surefoot.robot.model.robot import Robot
from surefoot.robot.model.spine import spine
from surefoot.robot.model.vectors import cross, minus, norm, plus, scaled, store

_STOOPING = 4.0  # share of the gait's own rise that is taken back, over the depth of a walk


class References(Struct):
    """`taken` marks the joints that a trajectory has. `hand_rows` are as in a `MotionTarget`."""

    body: UpperBody
    hands: tuple[HandReference, HandReference]
    grasp: Grasp
    loads: Loads
    gaze: Gaze
    joints: JointReference
    posture: PostureReference
    _rows: HandRecords
    _assists: bool
    _has_neck: bool

    def __init__(self, robot: Robot, config: Config) -> None:
        self.taken, self.body = np.zeros(len(robot.stance), bool), UpperBody(robot)
        left, right = (HandReference(robot, config, side) for side in Side)
        self.hands = left, right
        self.grasp, self.loads = Grasp(robot, config, feels(robot)), Loads(robot, config)
        self.gaze, self.joints = Gaze(robot), JointReference(robot)
        self.posture = PostureReference(robot, config, self.taken)
        self._rows = np.zeros(2, HAND_ROW)
        self.hand_rows = self._rows.view(float).reshape(2, -1)
        self._assists, self._has_neck = config.manipulation.assist, bool(spine(robot).neck)

    def reset(self) -> None:
        self.taken[:], self.gaze.anchor = False, Anchor.FREE
        self.loads.reset()
        for hand in self.hands:
            hand.release()
        self.grasp.drop()
        self.joints.reset()
        self.posture.reset()

    @entry
    def advance(
        self, state: Estimate, walking: bool, tall: float, driven: bool, dt: float
    ) -> tuple[Triples, Triple, complex, bool, int, bool]:
        """Return the base's attitude, the CoM's offset, the lean against the hands' force, whether
        the body is too low to walk, the phase of the grasp, and whether all is at rest.

        The gait raises the CoM by `tall` [m], which a low walk takes back. A walk that is not
        `driven` is only coming to a stand.
        """
        body, (left, right), posture = self.body, self.hands, self.posture
        left.locate(body, dt)
        right.locate(body, dt)
        self.grasp.strain.update(body, self.hands, self.grasp.axis, dt)
        posture.spare_waist(self.grasp.strain.waist, walking, dt)
        if left.anchor and right.anchor and not self.grasp.phase:
            self.grasp.notice(left, right, body, dt)
        if self.grasp.phase:
            self.grasp.update(left, right, body, dt)
        ground = min(state.feet[0].z, state.feet[1].z)
        self.loads.driven = driven
        self.loads.update(self.hands, self.grasp, body, ground, walking, dt)
        for side, hand in enumerate(self.hands):
            if hand.anchor and not hand.paused:
                hand.advance(body, dt)
            self._write(side, hand)

        if self.gaze.anchor:
            self.gaze.update(body, self.joints)
        if self._assists and (left.anchor == Anchor.ODOM or right.anchor == Anchor.ODOM):
            # Hands on an object that cannot move would only draw the body after them.
            posture.help(self.hands, body, dt * (not (self.grasp.phase and self.grasp.supported)))
        elif self.gaze.anchor == Anchor.ODOM and not self._has_neck:
            posture.turn_toward(self.gaze.turn, dt)
        else:
            posture.relax(dt)
        reaching = left.anchor != 0 or right.anchor != 0
        com_height = state.com_height - min(_STOOPING * posture.depth, 1.0) * tall
        posture.advance(body, self.joints, com_height, walking, reaching, dt)
        self.joints.advance(body, dt)
        resting = posture.resting and self.joints.resting and not (reaching or self.gaze.anchor)
        resting &= abs(self.loads.lean) < 1e-4
        phase = self.grasp.phase
        return posture.attitude(), posture.com, self.loads.lean, posture.too_low, phase, resting

    @entry
    def report(self) -> tuple[tuple[float, float], Triples]:
        """Return the hands' shortfalls, and the forces that they bear."""
        left, right = self.hands
        shortfalls = (
            (left.anchor != 0) * norm(minus(left.goal, left.place)),
            (right.anchor != 0) * norm(minus(right.goal, right.place)),
        )
        return shortfalls, (left.force, right.force)

    @compiled
    def _write(self, side: int, hand: HandReference) -> None:
        row = self._rows[side]
        row["anchor"] = 0 if hand.paused else hand.anchor
        store(row["position"], hand.position, 0)
        store(row["velocity"], hand.velocity, 0)
        store(row["acceleration"], hand.acceleration, 0)
        for i in range(4):
            row["orientation"][i] = hand.orientation[i]
        store(row["force"], hand.force, 0)
        squeeze, outward = self.grasp.squeeze, scaled(1.0 - 2 * side, self.grasp.axis)
        on_heel = scaled(max(squeeze - self.grasp.strain.palm, 0.0), outward)
        store(row["torque"], plus(hand.torque, cross(minus(hand.wrist, hand.place), on_heel)), 0)
        store(row["squeeze"], scaled(squeeze, outward), 0)
