"""The events of a run, from the topics of its log that tell them."""

from dataclasses import replace
from operator import attrgetter

import numpy as np

from surefoot.core.signals import (
    REPLACED,
    STOPPED,
    Array,
    Event,
    EventKind,
    Fault,
    GestureStatus,
    ManipulationStatus,
    Mode,
    SafetyStatus,
)
from surefoot.io.log.format import Header
from surefoot.io.log.stream import LogStream
from surefoot.io.topics import TOPICS

EVENT_TOPICS = tuple(TOPICS[it] for it in (Event, SafetyStatus, GestureStatus, ManipulationStatus))
GOT_UP = "the robot got up"
_FLOOR_NEWS = {
    (Mode.GETTING_UP, Mode.RISING): GOT_UP,
    (Mode.LYING_DOWN, Mode.PASSIVE): "the robot lay down",
}
_APART = 0.5  # [s] between two contacts of a counter, for them to be two events


class EventCollector:
    """Keeps those from before a reset too, though the log's other rows are then dropped."""

    def __init__(self) -> None:
        self._earlier: list[Event] = []
        self._events: list[Event] = []  # since the last reset
        self._safety: SafetyStatus | None = None
        self._time, self._given_up = 0.0, ""
        self.faults: list[Fault] = []

    def take(self, signal: Event | SafetyStatus | GestureStatus | ManipulationStatus) -> None:
        if isinstance(signal, Event):
            self._events.append(signal)
        elif isinstance(signal, SafetyStatus):
            self._take_safety(signal)
        elif isinstance(signal, ManipulationStatus):
            if signal.reason not in ("", STOPPED, REPLACED, self._given_up):
                self._events.append(Event(signal.time, EventKind.MANIPULATION, signal.reason))
            self._given_up = signal.reason or self._given_up * bool(signal.ended)
        elif signal.reason not in ("", STOPPED):
            text = f"a gesture was cut short: {signal.reason}"
            self._events.append(Event(signal.time, EventKind.DROPPED_GESTURE, text))

    def follow_clock(self, time: float) -> None:
        """Take the time of a sample, and note a reset if it has gone back."""
        if time < self._time:
            reset = Event(self._time, EventKind.RESET, "the clock was reset")
            self._earlier, self._events = [*self.events(0.0), reset], []
        self._time = time

    def conclude(self, stream: LogStream, truth: dict[str, Array]) -> None:
        """Add a last refusal whose event is missing: in version 1, or as it was still under way."""
        refusal = stream.outcome and stream.outcome.refusal
        if refusal and all(event.text != refusal for event in self._events):
            self._events.append(Event(self._time, EventKind.REFUSAL, refusal))
        if stream.header.version == 1 and "fallen" in truth:
            self._migrate(stream.header, truth)

    def _migrate(self, header: Header, truth: dict[str, Array]) -> None:
        """Add the events that version 1 left to its scenario and its true state."""
        time, found = truth["time"], self._events
        for push in (header.scenario or {}).get("pushes", ()):
            if push["time"] < time[-1]:
                found.append(Event.push(push["time"], push["forward"], push["leftward"]))
        found += map(Event.fall, _onsets(time, truth["fallen"]))
        for kind, field, text in (
            (EventKind.SELF_CONTACT, "leg_contacts", "the legs touched"),
            (EventKind.BUMP, "bumps", "the body touched the scene"),
        ):
            found += (Event(at, kind, text) for at in _onsets(time[1:], np.diff(truth[field])))

    def events(self, start: float) -> tuple[Event, ...]:
        """Return them in their order, with times that count from `start`."""
        ordered = *self._earlier, *sorted(self._events, key=attrgetter("time"))
        return tuple(replace(each, time=max(each.time - start, 0.0)) for each in ordered)

    def _take_safety(self, safety: SafetyStatus) -> None:
        before, self._safety = self._safety, safety
        is_new = not before or (before.fault, before.reason) != (safety.fault, safety.reason)
        if is_new and safety.fault not in (Fault.NONE, Fault.SHUTDOWN):  # so a recording ends
            self.faults.append(safety.fault)
            self._events.append(Event(safety.time, EventKind.FAULT, safety.reason))
        if before and (text := _FLOOR_NEWS.get((before.mode, safety.mode))):
            self._events.append(Event(safety.time, EventKind.BEHAVIOUR, text))


def _onsets(time: Array, happening: Array) -> list[float]:
    times = time[happening > 0]
    return times[np.diff(times, prepend=-np.inf) > _APART].tolist()
