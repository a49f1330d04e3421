"""A log in the view: served with a time slider, or written as one page that plays by itself."""

import bisect
import logging
import time
from pathlib import Path
from threading import Event
from typing import Any

from surefoot.core import signals
from surefoot.core.errors import InputError
from surefoot.core.files import atomic
from surefoot.io.log.stream import LogStream
from surefoot.io.topics import TOPICS, Throttle
from surefoot.robot.model.robot import Robot
from surefoot.sim.scenes.scene import Scene
from surefoot.tools.view.feed import SHOWN, Feed
from surefoot.tools.view.page import page_of

_KEPT_PERIOD = 0.02  # [s] between the poses that are kept
_SPEEDS = {"¼": 0.25, "½": 0.5, "1": 1.0, "2": 2.0, "4": 4.0}
_POSES = signals.State, signals.GroundTruth
_WRITTEN_PERIOD, _LONGEST_WRITTEN = 0.04, 600.0  # [s]


class Timeline:
    """A log's signals by the time since its start, which runs on where the clock was reset."""

    def __init__(self, path: Path) -> None:
        stream, kinds = LogStream(path), {TOPICS[kind]: kind for kind in SHOWN}
        self._feed = Feed(lambda kind, data: stream.decode(TOPICS[kind], data))
        self._times: dict[type, list[float]] = {kind: [] for kind in SHOWN}
        self._data: dict[type, list[bytes]] = {kind: [] for kind in SHOWN}
        throttles = {kind: Throttle(_KEPT_PERIOD) for kind in _POSES}
        clocks: dict[type, int] = {}  # [ns] as each kind of pose last had it
        elapsed = dict.fromkeys(_POSES, 0)
        for topic, logged, data in stream.messages(kinds):
            if (kind := kinds[topic]) in _POSES:
                elapsed[kind] += max(logged - clocks.get(kind, logged), 0)
                clocks[kind] = logged
            now = elapsed.get(kind, max(elapsed.values())) / 1e9
            if kind not in throttles or throttles[kind].due(now):
                self._times[kind].append(now)
                self._data[kind].append(data)
        if not clocks:
            raise InputError(f"{path}: holds no pose of the robot; it ends before any sample")
        self.duration = max(elapsed.values()) / 1e9

    def at(self, time: float) -> Feed:
        for kind, times in self._times.items():
            count = bisect.bisect(times, time + 1e-6)
            self._feed.take(kind, self._data[kind][count - 1] if count else None)
        return self._feed


def serve(log: Path, robot: Robot, scene: Scene, port: int | None, interrupted: Event) -> None:
    timeline = Timeline(log)
    with page_of(robot, scene) as page:
        gui, end = page.server.gui, max(timeline.duration, _KEPT_PERIOD)
        slider: Any = gui.add_slider("Time [s]", 0.0, end, 0.01, 0.0)
        playing = gui.add_checkbox("Play", True)
        speed = gui.add_dropdown("Speed", list(_SPEEDS), initial_value="1")
        shown, position, drawn_at = 0.0, 0.0, time.monotonic()

        def next_feed() -> Feed:
            """The slider is moved, unless the user has moved it."""
            nonlocal shown, position, drawn_at
            passed, drawn_at = min(time.monotonic() - drawn_at, 0.2), time.monotonic()
            if slider.value != shown:
                shown = position = slider.value
            elif playing.value:
                position = (position + passed * _SPEEDS[speed.value]) % end
                slider.value = shown = min(round(position, 2), end)
            return timeline.at(position)

        with page.served(next_feed, port):
            interrupted.wait()


def write(log: Path, robot: Robot, scene: Scene, path: Path) -> None:
    """The page needs no server, no network and no OpenGL where it is made."""
    if (timeline := Timeline(log)).duration > _LONGEST_WRITTEN:
        logging.warning("%s holds only the first %.0f s", path, _LONGEST_WRITTEN)
    with page_of(robot, scene) as page:
        page.picture.draw(timeline.at(0.0))
        recording = page.server.get_scene_serializer()
        for frame in range(int(min(timeline.duration, _LONGEST_WRITTEN) / _WRITTEN_PERIOD) + 1):
            page.picture.draw(timeline.at(frame * _WRITTEN_PERIOD))
            recording.insert_sleep(_WRITTEN_PERIOD)
        with atomic(path) as partial:
            partial.write_text(recording.as_html(), encoding="utf-8")
