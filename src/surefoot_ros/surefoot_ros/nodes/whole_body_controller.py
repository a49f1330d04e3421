"""motion_target, set_spring, gesture, safety → joint_command, impedance_energy, gesture_status"""

from collections.abc import Sequence
from typing import Any

from surefoot.control.impedance.spring import Spring
from surefoot.control.whole_body.stage import WholeBodyStage
from surefoot.core.errors import InputError
from surefoot.core.jobs import Job
from surefoot.core.signals import (
    Gesture,
    GestureStatus,
    ImpedanceEnergy,
    JointCommand,
    MotionTarget,
    Signal,
)
from surefoot.core.stage import Stage
from surefoot_ros.nodes.stage import StageNode


class WholeBodyControllerNode(StageNode):
    reads: tuple[str, ...] = ("control", "plant")
    tunes: tuple[str, ...] = ("whole_body", "impedance")
    takes: type = MotionTarget
    gives: tuple[type, ...] = JointCommand, ImpedanceEnergy, GestureStatus

    def make_stage(self) -> Stage:
        self._whole_body = WholeBodyStage(self.robot, self.config)
        return self._whole_body

    def connect(self) -> None:
        super().connect()
        self.listen(Gesture, self._whole_body.gestures.play)
        self.serve("set_spring", self._set_spring)
        self.serve("preview_impedance", self._preview)

    def disconnect(self) -> None:
        self._whole_body.gestures.drop("the whole-body controller was deactivated")

    def retune(self) -> None:
        self._whole_body.impedance.configure(dict(self.config.impedance))
        super().retune()

    def retuning(self) -> Job[None]:
        return self._whole_body.controller.retune(self.config)

    def update(self, signal: Any) -> list[Signal | None]:
        command, energy, gestures = self._whole_body.update(signal)
        return [command, energy, *gestures]

    def _set_spring(
        self, name: str, joints: list[str], link: str, point: Any, anchor: str, *rest: Any
    ) -> dict[str, Any]:
        *arrays, remove, dry_run = rest
        impedance = self._whole_body.impedance
        if remove:
            return impedance.remove(name, dry_run=dry_run)._asdict()
        keys = "stiffness", "damping", "target", "force"
        numbers = {key: list(each) for key, each in zip(keys, arrays, strict=True) if len(each)}
        spring = Spring(joints=list(joints), link=link, point=point, anchor=anchor, **numbers)
        change = impedance.set(name, spring, dry_run=dry_run)
        now: Any = impedance.springs.get(name)
        return change._asdict() | {"target": now.target.tolist() if now else []}

    def _preview(self, names: Sequence[str], values: Sequence[str]) -> dict[str, Any]:
        if len(names) != len(values):
            raise InputError("values: should be one for each name")
        return self._whole_body.impedance.configure(
            dict(zip(names, values, strict=True)), dry_run=True
        )._asdict()
