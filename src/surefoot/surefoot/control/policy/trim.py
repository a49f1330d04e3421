"""Integral feedback from odometry to a policy's velocity command."""

import numpy as np

from surefoot.core.poses import Pose, relative, travel
from surefoot.core.signals import Array

_GAIN = 0.7  # share of a stride's error that is made up for in the next
_MOST = np.array([0.15, 0.3, 0.3])  # [top commands] of the offset ahead, aside and in a turn
_PUSHED = 0.3  # [top commands] of an error that is taken for a push's
_BEYOND = 1.1  # factor on the trained range, since a policy lags most at its ends
_STEADY = 0.05  # [top commands] by which a command may change within a stride that counts


class VelocityTrim:
    """A policy sees no linear velocity, so it goes a little off its command in a new world.

    The error is taken over whole strides, in which the body's sway cancels. A trimmed command
    goes only a little beyond the `lowest` and the `highest` that the policy was trained on.
    """

    def __init__(self, lowest: Array, highest: Array) -> None:
        self._lowest, self._highest = lowest, highest
        self.reset()

    def reset(self) -> None:
        self._offset = self._found_at = np.zeros(3)  # the second is a command
        self._start: tuple[float, Pose, Array] | None = None  # of this stride, with its command

    def offset(self, command: Array) -> Array:
        """Return what to add. It counts only as far as this command is like that of its stride."""
        now, then = command / self._highest, self._found_at / self._highest
        share = np.clip((now @ then + _STEADY**2) / (then @ then + _STEADY**2), 0, 1)
        trimmed = command + share * self._offset
        return np.clip(trimmed, _BEYOND * self._lowest, _BEYOND * self._highest) - command

    def on_stride(self, time: float, body: Pose, command: Array) -> None:
        """Call this at the same phase of each stride, with the command before its trim."""
        start, self._start = self._start, (time, body, command)
        if not start:
            return
        since, origin, before = start
        if (abs(command - before) > _STEADY * self._highest).any():
            return
        duration, most = time - since, _MOST * self._highest
        gone = relative(origin, body)
        chord = travel(np.array([1.0, 0.0, gone.yaw / duration]), duration).xy  # of a unit speed
        velocity = gone.xy / chord
        error = (command + before) / 2 - (velocity.real, velocity.imag, gone.yaw / duration)
        if (abs(error) < _PUSHED * self._highest).all():
            self._offset = np.clip(self.offset(command) + _GAIN * error, -most, most)
            self._found_at = command
