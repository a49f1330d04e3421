"""Whole-body control as a stage of the loop, with its springs and gestures."""

from typing import NamedTuple

from surefoot.control.impedance.stage import ImpedanceStage
from surefoot.control.whole_body.controller import WholeBodyController
from surefoot.core.signals import (
    GestureStatus,
    ImpedanceEnergy,
    JointCommand,
    MotionTarget,
    SafetyStatus,
)
from surefoot.core.stage import Stage
from surefoot.robot.config import Config
from surefoot.robot.model.robot import Robot


class Realised(NamedTuple):
    command: JointCommand
    energy: ImpedanceEnergy | None  # once any spring has acted
    gestures: list[GestureStatus]


class WholeBodyStage(Stage):
    def __init__(self, robot: Robot, config: Config) -> None:
        self.controller = WholeBodyController(robot, config)
        self.impedance = ImpedanceStage(robot, config)
        self.gestures = self.controller.gestures
        self._balancing = True

    def reset(self) -> None:
        self.controller.reset()
        self.impedance.reset()
        self.gestures.drop("time went back")

    def on_safety_status(self, safety: SafetyStatus) -> None:
        if self._balancing and not safety.mode.balancing:
            self.controller.reset()
            self.impedance.reset()
        self._balancing = safety.mode.balancing

    def update(self, target: MotionTarget) -> Realised:
        if not self._balancing:
            self.controller.wait()
        command = self.controller.solve(target, self.impedance.effort(target))
        energy = self.impedance.energy if self.impedance.used else None
        return Realised(command, energy, self.gestures.reports())

    def drop_gestures(self, reason: str) -> list[GestureStatus]:
        """End them while another behaviour has the robot, and return their last statuses."""
        self.gestures.drop(reason)
        return self.gestures.reports()
