"""The signals that the view shows."""

from collections.abc import Callable
from typing import Any, TypeVar

from surefoot.core import signals
from surefoot.io.messages import decode

T = TypeVar("T")
SHOWN = (
    signals.State,
    signals.GroundTruth,
    signals.FootstepPlan,
    signals.TerrainMap,
    signals.SafetyStatus,
    signals.Event,
)


class Feed:
    """Keeps the latest of each kind as bytes, so that only those which are drawn are decoded.

    One thread may `take` while another does `get`.
    """

    def __init__(self, read: Callable[[Any, bytes], Any] = decode) -> None:
        self._read = read
        self._latest: dict[type, bytes | None] = {}
        self._decoded: dict[type, tuple[bytes, Any]] = {}

    def take(self, kind: type, data: bytes | None) -> None:
        self._latest[kind] = data

    def get(self, kind: type[T]) -> T | None:
        """Return the same object for as long as no other has come."""
        if (data := self._latest.get(kind)) is None:
            return None
        if kind not in self._decoded or self._decoded[kind][0] is not data:
            self._decoded[kind] = data, self._read(kind, data)
        return self._decoded[kind][1]
