"""A whole log as arrays, by topic and field: `surefoot.read_log`."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from surefoot.core.errors import InputError, unknown
from surefoot.io import cdr
from surefoot.io.definitions import Definition, own_definition
from surefoot.io.log import reader
from surefoot.io.log.events import EVENT_TOPICS
from surefoot.io.log.format import TICK_TIME, TYPES

STREAMS = (
    *("sensors", "state", "gait_status", "motion_target", "joint_command"),
    *("ground_truth", "energy", "impedance_energy", TICK_TIME),
)
EVENTS = "events"
_TELLING = *EVENT_TOPICS, "sensors", "ground_truth"  # the topics from which the events follow


class _Named(dict[str, Any]):
    kind = "field"

    def __missing__(self, name: str) -> Any:
        raise KeyError(unknown(self.kind, str(name), self))


class Log(_Named):
    """A dictionary of topics, each a dictionary of fields, each an array with a row per message.

    Every topic has the field "time" [s]. Joint vectors follow `joint_names`.
    """

    _PUBLIC = "robot", "joint_names"

    kind = "topic"
    robot: str
    joint_names: tuple[str, ...]


def read_log(path: str | os.PathLike[str], topics: Collection[str] | None = None) -> Log:
    """Read a log into NumPy arrays, as `read_log("log.mcap")["state"]["com"]`.

    `topics` names those to read, by default all. A topic with no messages is left out.
    """
    known = *STREAMS, EVENTS
    wanted = known if topics is None else [topics] if isinstance(topics, str) else topics
    if strays := [topic for topic in wanted if topic not in known]:
        raise InputError(unknown("topic", str(strays[0]), known))
    fields = {
        topic: [*_numbers(own_definition(TYPES[topic]))] for topic in STREAMS if topic in wanted
    }
    told = {topic: reader.FOR_REPORT[topic] for topic in _TELLING if EVENTS in wanted}
    recording = reader.read_log(Path(path), {**told, **fields})
    log = Log({t: _Named(recording.topics[t]) for t in wanted if t in recording.topics})
    if EVENTS in wanted and recording.events:
        log[EVENTS] = _Named(
            time=_column(event.time for event in recording.events),
            kind=_column(event.kind.name.lower() for event in recording.events),
            text=_column(event.text for event in recording.events),
        )
    log.robot, log.joint_names = recording.header.robot, recording.header.joint_names
    return log


def _numbers(message: Definition) -> Iterator[str]:
    return (name for name, field in message.fields.items() if field.type in cdr.NUMBERS)


def _column(values: Iterator[Any]) -> NDArray[Any]:
    return np.array(list(values))
