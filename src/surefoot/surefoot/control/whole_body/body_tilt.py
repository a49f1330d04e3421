"""How a servo robot leans, against the virtual robot that its joints follow."""

import math

from surefoot.core.bias import Bias
from surefoot.core.poses import beyond, heading, yaw_of
from surefoot.core.signals import Array

# [rad]
_MOST_BIAS = 0.03
_UPRIGHT = 0.012  # of tilt that needs no foot to tip
_AHEAD = 0.2  # [1/ω] by which a foot in the air lags its path


class BodyTilt:
    """Each is the real body's up, as x + iy along odometry axes, while the virtual one's is z.

    `now` is filtered at the `bandwidth`. `tipping` is what a foot in the air should allow for.
    """

    def __init__(self, omega: float, bandwidth: float) -> None:
        self._omega, self._bandwidth, self._bias = omega, bandwidth, Bias(omega, _MOST_BIAS)
        self.reset()

    def reset(self) -> None:
        self._bias.reset()
        self.now = self.tipping = 0j

    def update(self, R_odom_real: Array, R_odom_virtual: Array, dt: float) -> None:
        axis, up = heading(yaw_of(R_odom_virtual)), R_odom_real @ R_odom_virtual[2]
        change = axis * self._bias.remove(complex(*up[:2]) / axis, dt) - self.now
        self.now += -math.expm1(-self._bandwidth * dt) * change
        self.tipping = beyond(self.now + _AHEAD * self._bandwidth / self._omega * change, _UPRIGHT)
