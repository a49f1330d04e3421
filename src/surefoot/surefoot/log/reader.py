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
from surefoot.messages import typestore
from surefoot.signals import Array

# Of each topic, the fields that metrics, report and video use.
_FIELDS = {
    "ground_truth": (
        *("configuration", "com", "feet", "foot_forces"),
        *("work", "leg_contacts", "fallen"),
    ),
    "state": ("com", "zmp", "dcm"),
    "motion_target": ("zmp_reference",),
    "sensors": ("joint_torques",),
    TICK_TIME: ("data",),
}


@dataclass(frozen=True)
class Recording:
    """`topics[topic][field]` has a row for each message, and each topic has the field "time"."""

    header: Header
    outcome: Outcome | None  # None if the writer was killed
    topics: dict[str, dict[str, Array]]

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
    for record in _records(path):
        if isinstance(record, Message):
            topic, name = channels[record.channel_id]
            if topic in _FIELDS:
                message: Any = store.deserialize_cdr(record.data, name)
                columns[topic]["time"].append(record.log_time / 1e9)
                for field in _FIELDS[topic]:
                    columns[topic][field].frombytes(np.float64(getattr(message, field)).tobytes())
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
    topics["ground_truth"]["feet"] = topics["ground_truth"]["feet"].reshape(-1, 2, 6)[:, :, :4]
    outcome = Outcome.model_validate_json(metadata["outcome"]) if "outcome" in metadata else None
    return Recording(Header.model_validate_json(metadata["header"]), outcome, topics)


def _records(path: Path) -> Iterator[McapRecord]:
    with path.open("rb") as file, suppress(EndOfFile):
        yield from StreamReader(file).records


def _rows(values: "array[float]", count: int) -> Array:
    flat = np.asarray(values)
    return flat if len(flat) == count else flat.reshape(count, -1)
