"""Reading a log into arrays."""

from array import array
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from mcap.exceptions import EndOfFile
from mcap.records import Channel, McapRecord, Message, Metadata, Schema
from mcap.stream_reader import StreamReader

from surefoot.log.format import METADATA, TICK_TIME, Header, Outcome
from surefoot.messages import decode, typestore
from surefoot.signals import Array, Footstep, FootstepPlan, TerrainMap
from surefoot.topics import TOPICS

# Of each topic, the fields that metrics, report and video use.
_FIELDS = {
    "ground_truth": (
        *("configuration", "com", "feet", "foot_forces"),
        *("work", "leg_contacts", "bumps", "fallen"),
    ),
    "state": ("com", "zmp", "dcm", "feet"),
    "motion_target": ("zmp_reference",),
    "sensors": ("joint_torques",),
    TICK_TIME: ("data",),
}
_MAPS_ACROSS = 4  # so many maps are kept along the width of one


@dataclass(frozen=True)
class Recording:
    """`topics[topic][field]` has a row for each message, and each topic has the field "time".

    `maps` are the last from each part of the way, and `planned` the steps that were placed on them.
    """

    header: Header
    outcome: Outcome | None  # None if the writer was killed
    topics: dict[str, dict[str, Array]]
    maps: tuple[TerrainMap, ...] = ()
    planned: tuple[Footstep, ...] = ()

    @property
    def truth(self) -> dict[str, Array]:
        return self.topics["ground_truth"]


def read_log(path: Path) -> Recording | None:
    """Return all that the log holds whole, or None if it ends before its first samples."""
    store = typestore()
    metadata: dict[str, str] = {}
    types: dict[int, str] = {}
    channels: dict[int, tuple[str, str]] = {}
    columns: dict[str, dict[str, array[float]]] = defaultdict(
        lambda: defaultdict(lambda: array("d"))
    )
    terrain = _Terrain()
    for record in _records(path):
        if isinstance(record, Message):
            topic, name = channels[record.channel_id]
            if topic in _FIELDS:
                message: Any = store.deserialize_cdr(record.data, name)
                columns[topic]["time"].append(record.log_time / 1e9)
                for field in _FIELDS[topic]:
                    columns[topic][field].frombytes(np.float64(getattr(message, field)).tobytes())
            else:
                terrain.take(topic, record.data)
        elif isinstance(record, Schema):
            types[record.id] = record.name
        elif isinstance(record, Channel):
            channels[record.id] = record.topic.lstrip("/"), types[record.schema_id]
        elif isinstance(record, Metadata) and record.name == METADATA:
            metadata |= record.metadata
    if columns.keys() != _FIELDS.keys():
        return None

    topics = {
        topic: {field: _rows(values, len(fields["time"])) for field, values in fields.items()}
        for topic, fields in columns.items()
    }
    for topic in ("ground_truth", "state"):
        topics[topic]["feet"] = topics[topic]["feet"].reshape(-1, 2, 6)[:, :, :4]
    outcome = Outcome.model_validate_json(metadata["outcome"]) if "outcome" in metadata else None
    maps = sorted(terrain.maps.values(), key=lambda each: each.time)
    header = Header.model_validate_json(metadata["header"])
    return Recording(header, outcome, topics, tuple(maps), tuple(terrain.planned.values()))


class _Terrain:
    def __init__(self) -> None:
        self.maps: dict[complex, TerrainMap] = {}
        self.planned: dict[int, Footstep] = {}

    def take(self, topic: str, data: bytes) -> None:
        if topic == TOPICS[TerrainMap]:
            each = decode(TerrainMap, data)
            place = _MAPS_ACROSS * each.origin / (each.resolution * len(each.marks))
            if each.marks.any():
                self.maps[complex(np.round(place))] = each
        elif topic == TOPICS[FootstepPlan] and self.maps:
            plan = decode(FootstepPlan, data)
            self.planned |= enumerate(plan.steps[:1], plan.origin.step_count)


def _records(path: Path) -> Iterator[McapRecord]:
    with path.open("rb") as file, suppress(EndOfFile):
        yield from StreamReader(file).records


def _rows(values: "array[float]", count: int) -> Array:
    flat = np.asarray(values)
    return flat if len(flat) == count else flat.reshape(count, -1)
