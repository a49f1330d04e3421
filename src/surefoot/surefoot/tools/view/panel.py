"""The robot's mode, its latest event and a few plots.

Whatever may hold a name from a user's file goes into a text field, which shows it as it is.
"""

import time
from collections import deque
from typing import Any

import numpy as np
import viser

from surefoot.core.poses import Pose, heading, midpoint, relative
from surefoot.core.signals import Event, SafetyStatus, State
from surefoot.robot.model.robot import Robot
from surefoot.tools.view.feed import Feed

_SPAN = 5.0  # [s] of the plots
_SILENCE = 2.0  # [s]
_PLOT_FRAMES = 6  # between two updates of the plots
_PLOTS = {
    "Velocity [m/s]": {"forward": "#1f77b4", "leftward": "#2ca02c"},
    "Leftward of the feet [m]": {"capture point": "#1f77b4", "ZMP": "#d62728"},
    "Foot force [N]": {"left": "#ff7f0e", "right": "#9467bd"},
}


class Panel:
    def __init__(self, gui: viser.GuiApi, robot: Robot) -> None:
        pace, aside = robot.walking_speed, robot.stance_width
        self._ranges = (-2 * pace, 3.5 * pace), (-aside, aside), (0.0, 1.5 * robot.weight)
        self._gui, self._frames = gui, 0
        self._mode: Any = gui.add_text("Mode", "waiting for the robot", disabled=True)
        self._news: Any = gui.add_text("Latest", "", multiline=True, disabled=True)
        self._rows: deque[tuple[float, ...]] = deque()
        self._event: Event | None = None
        self._plots: list[Any] = []
        self._heard_at, self.live = time.monotonic(), False

    def add_plots(self) -> None:
        for (title, lines), shown in zip(_PLOTS.items(), self._ranges, strict=True):
            series: Any = [{"label": label, "stroke": colour} for label, colour in lines.items()]
            plot = self._gui.add_uplot(
                (np.zeros(1),) * 3,
                ({"label": "s"}, *series),
                title=title,
                scales={"x": {"time": False}, "y": {"range": shown}},
                aspect=2.0,
            )
            self._plots.append(plot)

    def tell(self, news: str) -> None:
        if news != self._news.value:
            self._news.value = news

    def draw(self, feed: Feed) -> None:
        if safety := feed.get(SafetyStatus):
            mode = ": ".join(filter(None, [safety.mode.words, safety.reason]))
            if self.live and safety.mode.balancing and time.monotonic() > self._heard_at + _SILENCE:
                mode = f"no signal; it was {mode}"
            if mode != self._mode.value:
                self._mode.value = mode
        if (event := feed.get(Event)) is not self._event:
            self._event = event
            kind = event and event.kind.name.lower().replace("_", " ")
            self.tell(f"{event.time:.1f} s, {kind}: {event.text}" if event else "")
        if state := feed.get(State):
            self._note(state)
        self._frames += 1
        if self._rows and self._frames % _PLOT_FRAMES == 0:
            times, *columns = np.transpose(self._rows)
            for number, plot in enumerate(self._plots):
                plot.data = times, *columns[2 * number : 2 * number + 2]

    def _note(self, state: State) -> None:
        rows, between = self._rows, midpoint(state.feet)
        if not rows or rows[-1][0] != state.time:
            self._heard_at = time.monotonic()
        while rows and rows[-1][0] >= state.time:
            rows.pop()
        while rows and rows[0][0] < state.time - _SPAN:
            rows.popleft()
        velocity = state.com_velocity / heading(between.yaw)
        aside = (relative(between, Pose(point)).xy.imag for point in (state.dcm, state.zmp))
        rows.append((state.time, velocity.real, velocity.imag, *aside, *state.foot_forces))
