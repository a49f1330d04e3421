"""The impedance layer as users see it."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from surefoot.control.impedance.built_in import BUILT_IN, CROUCH_NEEDS, built_in, refuse_servos
from surefoot.control.impedance.ports import BodyState, Port, port_of
from surefoot.control.impedance.spring import Law, Spring, vector
from surefoot.control.impedance.springs import Change, Springs
from surefoot.control.impedance.tank import Tank
from surefoot.core.errors import InputError, unknown
from surefoot.core.parameters import validate
from surefoot.core.signals import Array, Effort, ImpedanceEnergy
from surefoot.robot.config import Config
from surefoot.robot.model.payload_model import PayloadModel
from surefoot.robot.model.robot import Robot, expect_robot
from surefoot.robot.sections.control import ImpedanceConfig

MAX_SPRINGS = 32


class Impedance:
    """Virtual springs and dampers with gravity compensation, whose changes a tank pays for.

    A walking robot's is `Controller.impedance`. One made by itself, with `config` as for a
    `Controller`, serves a robot whose base is held: call `torques` on every tick.
    """

    def __init__(self, robot: Robot, *, config: Mapping[str, Any] | None = None) -> None:
        self._set_up(expect_robot(robot), Config.for_robot(robot, config).impedance)

    def _set_up(self, robot: Robot, config: ImpedanceConfig) -> None:
        self._robot, self._payload_model, self._config = robot, PayloadModel(robot), config
        self._body, self._time = BodyState(robot, self._payload_model), 0.0
        self._springs = Springs(self._body, Tank(self._capacity(self._config)))
        self._own: dict[str, Spring] = {}
        self._started = False
        self._on_feet = self._settled = self._used = False  # settled: the built-in ones are met
        self._q, self._payload = robot.standing.configuration, (0.0, 0.0, 0.0)
        self._wanted = built_in(robot, self._config, standing=False)
        _warn_if_idle(config)

    @property
    def energy(self) -> ImpedanceEnergy:
        """The balance at the last tick, with the changes since, as the message has it."""
        return self._springs.energy(self._time)

    @property
    def springs(self) -> dict[str, Spring]:
        """Those that were `set`, with the numbers that now hold."""
        laws = {name: self._springs.elements[name].law for name in self._own}
        return {
            name: replace(spring, **{key: a.copy() for key, a in laws[name]._asdict().items()})
            for name, spring in self._own.items()
        }

    def set(self, name: str, spring: Spring, *, dry_run: bool = False) -> Change:
        """Add or change a spring, as far as the tank can pay. To get further, call again later.

        Returns the `jump` in energy of the whole change [J], and the `fraction` that is applied.
        A `dry_run` only asks. A bad spring raises `InputError`, and changes nothing.
        """
        port, elements = self._port(name, spring), self._springs.elements
        self._body.update(self._q)
        usual = elements[name].law.target if name in elements else port.measure(self._body)[0]
        laws = {name: (port, Law.of(spring, usual))}
        if dry_run:
            return self._springs.quote(laws)
        self._own[name], self._used = spring, True
        return self._springs.change(laws)

    def remove(self, name: str, *, dry_run: bool = False) -> Change:
        """Take a spring away. Its energy goes to the tank, and its joints to the controller."""
        if name not in self._own:
            raise InputError(
                unknown("spring", name, self._own) if self._own else "no spring is set"
            )
        if dry_run:
            return Change(self._springs.copy().drop([name]), 1.0)
        del self._own[name]
        return Change(self._springs.drop([name]), 1.0)

    def configure(self, config: Mapping[str, Any], *, dry_run: bool = False) -> Change:
        """Change parameters of the section `impedance`, as `{"arms": True, "arm_stiffness": 0.1}`.

        Returns as `set` does. What the tank cannot pay for now follows as it refills.
        """
        given = {key.casefold().removeprefix("impedance."): v for key, v in config.items()}
        new = validate(ImpedanceConfig, dict(self._config) | given, "impedance")
        on_feet, springs = self._on_feet and new.standing, self._springs
        wanted = built_in(self._robot, new, on_feet)
        self._body.update(self._q)
        if dry_run:
            springs = springs.copy()
        else:
            if new.crouch != self._config.crouch:
                _warn_if_idle(new)
            self._config, self._on_feet, self._wanted = new, on_feet, wanted
        springs.tank.resize(self._capacity(new))
        change = self._pursue(springs, wanted)
        self._settled &= dry_run
        return change

    def torques(self, time: float, configuration: ArrayLike, velocities: ArrayLike) -> Array:
        """Return every joint's torque, which is zero where no spring acts.

        `configuration` is the base's position and quaternion (x, y, z, w), with x ahead and z up,
        and then the joint positions. `velocities` are the joints'.
        """
        q = vector("configuration", configuration, self._robot.model.nq)
        v = vector("velocities", velocities, len(self._robot.stance))
        effort = self._exert(time, q, np.r_[np.zeros(6), v], standing=False)
        return effort.torque if effort else np.zeros(len(v))

    def _exert(self, time: float, q: Array, v: Array, standing: bool) -> Effort | None:
        self._time, self._q = time, q
        if not self._started:
            self._start()
        if standing != self._on_feet:
            self._on_feet, self._settled = standing, False
            self._wanted = built_in(self._robot, self._config, standing)
        if not (self._springs.elements or self._wanted):
            return None
        self._used = True
        self._payload_model.carry(self._payload)
        self._body.update(q)
        if not self._settled:
            self._settled = self._pursue(self._springs, self._wanted).fraction == 1
        return self._springs.exert(v, standing) if self._springs.elements else None

    def _start(self) -> None:
        """Until now the robot was taken to be in its stance. Set the springs anew, where it is."""
        self._started, elements = True, self._springs.elements
        early = self.springs
        for name, element in elements.items():
            if name in early and np.array_equal(element.law.target, element.x):
                early[name] = replace(early[name], target=None)
        self._springs, self._own = Springs(self._body, Tank(self._capacity(self._config))), {}
        for name, spring in early.items():
            self.set(name, spring)

    def _pursue(self, springs: Springs, wanted: Mapping[str, tuple[Port, Law]]) -> Change:
        released = springs.drop(set(BUILT_IN) & springs.elements.keys() - wanted.keys())
        jump, fraction = springs.change(wanted)
        return Change(jump + released, fraction)

    def _port(self, name: str, spring: Spring) -> Port:
        if not name or name in BUILT_IN:
            raise InputError(f'a spring needs a name of its own, not "{name}"')
        if name not in self._own and len(self._own) == MAX_SPRINGS:
            raise InputError(f"there are {MAX_SPRINGS} springs already, which is the limit")
        port = port_of(self._robot, spring)
        for joint in set(port.joints) & set(self._robot.leg_joints):
            raise InputError(
                f"{self._robot.joint_names[joint]} is in a leg; for those, set impedance.standing"
            )
        refuse_servos(self._robot, port.joints)
        if name in self._own and port != self._springs.elements[name].port:
            raise InputError(f'"{name:.60}" acts elsewhere; remove it first')
        return port

    def _capacity(self, config: ImpedanceConfig) -> float | None:
        return (
            config.tank_size * self._robot.weight * self._robot.leg_length if config.tank else None
        )


def _warn_if_idle(config: ImpedanceConfig) -> None:
    """It is no error, since `standing` may be switched on later."""
    if config.crouch and not config.standing:
        logging.getLogger(__name__).warning(CROUCH_NEEDS)
