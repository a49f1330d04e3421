"""A policy that `surefoot train` has made. It steps to Surefoot's own clock."""

from dataclasses import replace

import numpy as np

from surefoot.control.policy.base import Pace
from surefoot.control.policy.clock import PolicyClock
from surefoot.control.policy.interface import INTERFACE_KEY, Interface
from surefoot.control.policy.network import Floats, Network
from surefoot.control.policy.observer import Observer
from surefoot.control.policy.trim import VelocityTrim
from surefoot.core.blending import smooth
from surefoot.core.errors import InputError
from surefoot.core.files import parse_json
from surefoot.core.parameters import validate
from surefoot.core.poses import Pose, midpoint, relative
from surefoot.core.signals import Array, JointCommand, Sensors, State, sensors_at_rest
from surefoot.robot.model.robot import Robot

_SINKING = 1.5  # [s] in which a robot that stands tall comes down to the crouch
_TALLEST = 1.05  # where the crouch is 0 and the stance is 1


def interface_of(network: Network, robot: Robot) -> Interface:
    """Return what a network was trained with, once it is clear that this fits the robot."""
    source = network.source
    if INTERFACE_KEY not in network.metadata:
        raise InputError(
            f'{source}: not a policy of Surefoot\'s: no "{INTERFACE_KEY}" metadata; '
            "one from elsewhere needs `surefoot import-policy`"
        )
    interface = validate(Interface, parse_json(network.metadata[INTERFACE_KEY], source), source)
    if interface.training:
        network.check_seal()
    interface.check(robot, source)
    network.check_sizes(interface.size, len(interface.driven))
    return interface


class TrainedActor:
    """The network gets the sensors alone. The estimate trims its command and hurries its clock."""

    def __init__(self, network: Network, robot: Robot, haste: float) -> None:
        interface = interface_of(network, robot)
        self._network, self._observer = network, Observer(robot, interface, haste)
        self.pace = Pace(interface.rate, interface.step_time, interface.lowest, interface.highest)
        self.undriven = ~np.isin(robot.joint_names, interface.driven)
        self._tall = robot.stance - self._observer.stance
        self._trim = VelocityTrim(np.array(interface.lowest), np.array(interface.highest))
        self.reset()
        # So that no kernel is compiled or loaded within a tick.
        seen = self._observer.observe(sensors_at_rest(robot.stance), None)
        self._observer.command(0.0, network.act(seen))

    @property
    def clock(self) -> PolicyClock:
        return self._observer.clock

    def reset(self) -> None:
        self._observer.reset()
        self._trim.reset()
        self.velocity_command = np.zeros(3)  # ramped, but not trimmed
        self._entry: tuple[float, float] | None = None  # its time, and the height to hide

    def act(self, sensors: Sensors, state: State, wanted: Array | None) -> JointCommand | None:
        offset = self._still_tall(state.time, sensors.joint_positions)
        sensors = replace(sensors, joint_positions=sensors.joint_positions - offset)
        action = self._network.act(self._observe(sensors, state, wanted))
        if not np.isfinite(action).all():
            return None
        command = self._observer.command(state.time, action)
        command.position += offset
        return command

    def _observe(self, sensors: Sensors, state: State, wanted: Array | None) -> Floats:
        clock, trim = self.clock, self._trim
        dcm = relative(state.feet[clock.side.other], Pose(state.dcm)).xy
        self._observer.ramp(self.velocity_command, wanted)
        if wanted is None:
            trim.reset()
            return self._observer.observe(sensors, None, dcm)
        stride = clock.phase // 2
        seen = self._observer.observe(sensors, wanted + trim.offset(wanted), dcm)
        if clock.phase // 2 > stride:
            trim.on_stride(state.time, midpoint(state.feet), self.velocity_command.copy())
        return seen

    def _still_tall(self, time: float, positions: Array) -> Array:
        """Return how far the joints have yet to go from the stance to the crouch that it knows.

        That is hidden from the network, which would take a sudden drop for a push. A policy that
        rises from the crouch would then lock the knees, so it is shown what goes beyond the stance.
        """
        tall = self._tall
        height = tall @ (positions - self._observer.stance) / max(tall @ tall, 1e-9)
        since, share = self._entry or (time, min(height, 1.0))
        share = max(share - max(height - _TALLEST, 0.0), 0.0)
        self._entry = since, share
        return share * (1 - smooth((time - since) / _SINKING)) * tall
