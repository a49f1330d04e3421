"""The centroidal task: the contacts' total wrench, and so the motion of the CoM.

Along the odometry frame's axes and in units of the weight, its errors are F_z − (1 + c̈_z/g), and
the x and y of the total moment about the wanted ZMP. The ZMP sets the CoM's horizontal motion.
"""

import numpy as np

from surefoot.control.whole_body.state import RobotState
from surefoot.control.whole_body.terms import RowTask
from surefoot.core.compiled import assign, entry
from surefoot.core.signals import GRAVITY, Array
from surefoot.robot.model.robot import Robot
from surefoot.robot.model.vectors import cross, plus, turned, vector
from surefoot.robot.sections.control import WholeBodyConfig


class CentroidalTask(RowTask):
    _weights: Array

    def __init__(self, robot: Robot, gains: WholeBodyConfig) -> None:
        super().__init__(np.zeros((3, 0)))
        # Each error counts as the acceleration of the CoM that it causes.
        self._units = np.array([GRAVITY, robot.omega**2, robot.omega**2]) ** 2
        self.tune(gains)

    def tune(self, gains: WholeBodyConfig) -> None:
        self._weights = gains.com_weight * self._units

    @entry
    def update(self, state: RobotState) -> None:
        """The first six of a contact's generalised forces are its wrench in the base's frame."""
        target, J, T, q = state.target, state.contact_jacobian, state.T_odom_base, state.q
        lever = q[0] - target.zmp.real, q[1] - target.zmp.imag, q[2] - target.ground_height
        for variable, column in enumerate(range(-1 - len(J), -1)):
            force = turned(T, vector(J[variable], 0))
            moment = plus(turned(T, vector(J[variable], 3)), cross(lever, force))
            for row, value in enumerate((force[2], moment[0], moment[1])):
                self.rows[row, column] = value / state.weight
        self.rows[0, -1] = -1 - target.vertical_acceleration / GRAVITY
        assign(self.weights, self._weights)
