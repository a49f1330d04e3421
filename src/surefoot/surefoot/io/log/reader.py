"""Reading a log into arrays."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from surefoot.core.errors import InputError
from surefoot.core.signals import (
    Array,
    Event,
    Fault,
    Footstep,
    FootstepPlan,
    ManipulationStatus,
    TerrainMap,
)
from surefoot.io.log.columns import Columns
from surefoot.io.log.events import EVENT_TOPICS, EventCollector
from surefoot.io.log.format import TICK_TIME, Header, Outcome
from surefoot.io.log.stream import LogStream
from surefoot.io.topics import TOPICS

Fields = Mapping[str, Sequence[str]]  # of each topic

FOR_REPORT: Fields = {
    "ground_truth": ("feet", "foot_forces", "work", "leg_contacts", "bumps", "fallen"),
    "state": ("com", "zmp", "dcm", "feet", "foot_forces", "payload", "energy"),
    "motion_target": ("zmp_reference",),
    "gait_status": ("dcm_error",),
    "sensors": ("joint_torques",),
    "joint_command": ("fault",),
    "energy": (
        *("kinetic", "potential", "motor_work", "external_work"),
        *("friction_loss", "contact_loss", "residual"),
    ),
    "impedance_energy": ("stored", "given", "dissipated", "supplied", "injected", "tank", "margin"),
    TICK_TIME: ("data",),
    TOPICS[TerrainMap]: (),
    TOPICS[FootstepPlan]: (),
    **dict.fromkeys(EVENT_TOPICS, ()),
}
_MAPS_ACROSS = 4  # so many maps are kept along the width of one
_CALENDAR = 1e6  # [s] a robot's clock that starts later than this tells the date


@dataclass(frozen=True)
class Recording:
    """`topics[topic][field]` has a row for each message, and each topic has the field "time".

    Times count from `start`. A topic with no messages is left out. `maps` are the last from each
    part of the way, and `planned` the steps that were placed on them. `faults` has the kind of each
    fault among the `events`.
    """

    path: Path
    header: Header
    outcome: Outcome | None  # None if the writer was killed, or played no scenario
    start: float
    topics: dict[str, dict[str, Array]]
    maps: tuple[TerrainMap, ...] = ()
    planned: tuple[Footstep, ...] = ()
    events: tuple[Event, ...] = ()
    faults: tuple[Fault, ...] = ()

    @property
    def simulated(self) -> bool:
        return "ground_truth" in self.topics

    @property
    def motion(self) -> dict[str, Array]:
        """The true state if it is known, or else the estimated one."""
        return self.need("ground_truth" if self.simulated else "state")

    def need(self, topic: str) -> dict[str, Array]:
        if topic not in self.topics:
            raise InputError(f"{self.path}: holds nothing on /{topic}; it ends before any sample")
        return self.topics[topic]


def read_recording(
    path: Path, fields: Fields = FOR_REPORT, span: tuple[float, float] | None = None
) -> Recording:
    """Return these fields of all that the log holds whole, or of a `span` on the robot's clock."""
    stream, terrain, told = LogStream(path), _Terrain(), EventCollector()
    columns = {topic: Columns(stream, topic, names) for topic, names in fields.items() if names}
    first, last = (1e9 * time for time in span or (0, math.inf))
    for topic, logged, data in stream.messages(fields):
        if logged > last:
            break
        if topic == "sensors":
            told.follow_clock(logged / 1e9)
        if topic in columns and logged >= first:
            columns[topic].add(logged, data)
        if topic in columns and topic != TOPICS[ManipulationStatus]:  # which holds events too
            continue
        if topic in EVENT_TOPICS:
            told.take(stream.decode(topic, data))
        elif topic == TOPICS[TerrainMap] or terrain.maps:  # plans matter only on a map
            terrain.take(stream.decode(topic, data))
    topics = {topic: arrays for topic, each in columns.items() if (arrays := each.arrays())}
    told.conclude(stream, topics.get("ground_truth", {}))
    begins = [time[0] for topic in topics.values() if (time := topic["time"])[0] > _CALENDAR]
    start = float(min(begins, default=0.0))
    for arrays in topics.values():
        arrays["time"] = arrays["time"] - start
        if "feet" in arrays:
            arrays["feet"] = arrays["feet"].reshape(-1, 2, 6)[:, :, :4]
    maps = tuple(sorted(terrain.maps.values(), key=lambda each: each.time))
    planned = tuple(terrain.planned.values())
    events, faults = told.events(start), tuple(told.faults)
    return Recording(
        path, stream.header, stream.outcome, start, topics, maps, planned, events, faults
    )


class _Terrain:
    def __init__(self) -> None:
        self.maps: dict[complex, TerrainMap] = {}
        self.planned: dict[int, Footstep] = {}

    def take(self, signal: TerrainMap | FootstepPlan) -> None:
        if isinstance(signal, FootstepPlan):
            self.planned |= enumerate(signal.steps[:1], signal.origin.step_count)
        elif signal.marks.any():
            place = _MAPS_ACROSS * signal.origin / (signal.resolution * len(signal.marks))
            self.maps[complex(np.round(place))] = signal
