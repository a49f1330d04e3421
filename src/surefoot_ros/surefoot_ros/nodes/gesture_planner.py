"""play_gesture, gesture_status, safety → gesture"""

import math
import time
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace

from surefoot_msgs.action import PlayGesture

from surefoot.errors import InputError
from surefoot.gestures.rehearsal import rehearse
from surefoot.gestures.rendition import Rendition
from surefoot.primitives.primitive import Primitive
from surefoot.schema import validate
from surefoot.signals import UNBALANCED, Gesture, GestureStatus, Mode, SafetyStatus
from surefoot_ros.nodes.base import SignalNode
from surefoot_ros.nodes.missions import Code, Feedback, Missions, NotReadyError, code_of

_POLL = 0.1  # [s] of wall time
_SILENCE = 15.0  # [s] of wall time


class GesturePlannerNode(SignalNode):
    """Rehearses in a thread, so that the nodes that share its process go on."""

    in_background = True

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._safety = SafetyStatus(0.0, Mode.PASSIVE)
        self._rehearsals = ThreadPoolExecutor(1)
        self._rehearsal: Future[Gesture] | None = None
        self._gesture: Gesture | None = None  # the one that a goal waits for
        self._heard_at = math.inf
        self._missions = Missions(self)
        self._missions.serve(PlayGesture, "play_gesture", self._begin)

    def connect(self) -> None:
        self._send = self.sender(Gesture)
        self.listen(GestureStatus, self._on_status)
        self.listen(SafetyStatus, self._on_safety)
        self.every(_POLL, self._poll)

    def disconnect(self) -> None:
        if self._gesture:
            self._send(Gesture(time=self._now()))
        self._end(Code.PREEMPTED, "the gesture planner was deactivated")

    def _begin(self, request: PlayGesture.Goal) -> Feedback:
        given = {key: getattr(request, key) or None for key in Rendition.model_fields}
        how = validate(Rendition, given | {"size": request.size}, "")
        primitive = Primitive.load(request.primitive)
        if not (self.active and self._safety.mode.balancing):
            raise NotReadyError(f"the robot is not ready: it is {self._safety.mode.name.lower()}")
        if self._gesture:
            self._send(Gesture(time=self._now()))
        self._end(Code.PREEMPTED, "another gesture came")
        self._rehearsal = self._rehearsals.submit(rehearse, self.robot, primitive, how)
        return self._feedback

    def _feedback(self, status: GestureStatus) -> PlayGesture.Feedback:
        whole = self._gesture.span * max(self._gesture.cycles, 1) if self._gesture else math.inf
        return PlayGesture.Feedback(progress=min(status.clock / whole, 1.0))

    def _poll(self) -> None:
        if self._missions.canceling and self._gesture:
            self._send(Gesture(time=self._now()))
        elif self._missions.canceling:
            self._end(Code.CANCELED, "canceled")
        if self._rehearsal and self._rehearsal.done():
            rehearsal, self._rehearsal = self._rehearsal, None
            try:
                number = time.monotonic_ns() // 1000 % 2**32  # unlike any of an earlier process
                self._gesture = replace(rehearsal.result(), time=self._now(), number=number)
            except InputError as error:
                self._end(code_of(error), str(error))
            else:
                self._heard_at = time.monotonic()
                self._send(self._gesture)
        if time.monotonic() > self._heard_at + _SILENCE:
            self._end(Code.STALLED, f"no gesture status for {_SILENCE:.0f} s")

    def _on_status(self, status: GestureStatus) -> None:
        if not self._gesture:
            return
        self._heard_at = time.monotonic()
        if status.number != self._gesture.number:
            return
        if not status.done:
            self._missions.report(status)
        elif self._missions.canceling:
            self._end(Code.CANCELED, "canceled")
        elif status.reason == UNBALANCED:
            self._end(Code.FAULT, status.reason)
        else:
            self._end(Code.PREEMPTED if status.reason else Code.NONE, status.reason)

    def _on_safety(self, safety: SafetyStatus) -> None:
        self._safety = safety
        if not safety.mode.balancing:
            self._end(Code.FAULT, safety.reason or "the bridge was restarted")

    def _end(self, code: int, message: str) -> None:
        if self._rehearsal:
            self._rehearsal.cancel()
        self._rehearsal, self._gesture, self._heard_at = None, None, math.inf
        self._missions.end(code, message)

    def _now(self) -> float:
        return max(self.get_clock().now().nanoseconds / 1e9, 0.0)


create = GesturePlannerNode
