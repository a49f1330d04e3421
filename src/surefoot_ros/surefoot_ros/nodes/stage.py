"""Hosting a stage of the loop in a node."""

import math
from collections.abc import Callable, Iterable
from typing import Any

from surefoot.control.safety.check import SignalCheck
from surefoot.core.jobs import Job
from surefoot.core.signals import ManipulationStatus, SafetyStatus, Signal
from surefoot.core.stage import Stage
from surefoot.io.messages import decode
from surefoot_ros.nodes.base import SignalNode
from surefoot_ros.system import Urgency


class Host:
    """Tells a stage what `Loop` would: the statuses, and when to reset.

    Topics keep no order between them. So a node learns of a reset from the stamps of its input.
    """

    def __init__(self, node: SignalNode, stage: Stage) -> None:
        self._node, self._stage, self._check = node, stage, SignalCheck(node.robot)
        self._time = -math.inf

    def connect(self, kind: type, update: Callable[[Any], None], throttled: bool = False) -> None:
        def on_input(signal: Any) -> None:
            if signal.time < self._time:
                self._stage.reset()
            self._time = signal.time
            update(signal)

        def on_trace(data: bytes) -> None:
            signal: Any = decode(kind, data)
            self._check.any(signal)
            on_input(signal)

        self._node.listen(SafetyStatus, self._stage.on_safety_status)
        if type(self._stage).on_manipulation_status is not Stage.on_manipulation_status:
            self._node.listen(ManipulationStatus, self._stage.on_manipulation_status)
        if throttled:
            self._node.trace(kind, on_trace)
        else:
            self._node.listen(kind, on_input, self._check.any)


class StageNode(SignalNode):
    """Answers each signal that it `takes` with the first kind that it `gives`, and may add others.

    In lockstep the bridge repeats a sample that got no command. The node then repeats its answer,
    rather than advance its stage twice.
    """

    urgency = Urgency.STAGES
    takes: type
    gives: tuple[type, ...]
    _retuning: Job[None] | None

    def make_stage(self) -> Stage:
        raise NotImplementedError

    def update(self, signal: Any) -> Iterable[Signal | None]:
        """Run the stage for one tick. Return the answer first."""
        raise NotImplementedError

    def retuning(self) -> Job[None]:
        """Take up a new `config`, a slice after each answer."""
        yield

    def retune(self) -> None:
        self._retuning = self.retuning()

    def prepare(self) -> None:
        self._retuning = None
        self._host = Host(self, self.make_stage())

    def connect(self) -> None:
        self._senders: dict[type, Any] = {kind: self.sender(kind) for kind in self.gives}
        self._answer: Any = None
        self._host.connect(self.takes, self._on_input)

    def _on_input(self, signal: Any) -> None:
        if self._answer and signal.time == self._answer.time:
            outputs = [self._answer]
        elif outputs := list(filter(None, self.update(signal))):
            self._answer = outputs[0]
        for output in outputs:
            self._senders[type(output)](output)
        if self._retuning and next(self._retuning, False) is not None:
            self._retuning = None
