"""A page with a robot on it, which is drawn anew in each frame."""

import os
import sys
import time
import webbrowser
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread

import viser

from surefoot.core.errors import warn_once
from surefoot.robot.model.robot import Robot
from surefoot.sim.scenes.scene import Scene
from surefoot.tools.view.feed import Feed
from surefoot.tools.view.panel import Panel
from surefoot.tools.view.picture import Picture
from surefoot.tools.view.server import Front, viser_server

FRAME_TIME = 1 / 32  # [s]


class Page:
    """Add controls to its `server`, and then have it `served`."""

    def __init__(self, server: viser.ViserServer, relayed: str, robot: Robot, scene: Scene) -> None:
        self.server, self._relayed = server, relayed
        server.gui.configure_theme(show_logo=False, show_share_button=False)
        server.gui.main_panel.dock_right()
        self.picture, self.panel = Picture(server, robot, scene), Panel(server.gui, robot)
        self.address = ""

    @property
    def watched(self) -> bool:
        return bool(self.server.get_clients())

    @contextmanager
    def served(
        self,
        next_feed: Callable[[], Feed],
        port: int | None,
        on_sticks: Callable[[list[float] | None], None] | None = None,
    ) -> Iterator[None]:
        """Give it an `address`. A thread draws what `next_feed` gives, while anyone watches."""
        follow = self.server.gui.add_checkbox("Follow", True)
        follow.on_update(lambda _: setattr(self.picture, "following", follow.value))
        self.panel.add_plots()
        done = Event()
        drawing = Thread(target=self._draw, args=(next_feed, done), daemon=True)
        with Front(self._relayed, on_sticks).listening(
            self.server.get_event_loop(), port
        ) as address:
            self.address = address
            print(f"surefoot: open {address} in a browser", file=sys.stderr, flush=True)
            if sys.stderr.isatty() and {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys():
                webbrowser.open(address)
            drawing.start()
            try:
                yield
            finally:
                done.set()
                drawing.join()

    def _draw(self, next_feed: Callable[[], Feed], done: Event) -> None:
        due = time.monotonic()
        while not done.wait(due - time.monotonic()):
            due = max(due + FRAME_TIME, time.monotonic())
            if self.watched:
                self._draw_frame(next_feed)

    def _draw_frame(self, next_feed: Callable[[], Feed]) -> None:
        """The controls stay live whatever happens here, so the page must not freeze unexplained."""
        try:
            self.panel.draw(feed := next_feed())
            self.picture.draw(feed)
        except Exception as error:
            warn_once(news := f"the robot cannot be drawn: {error}")
            self.panel.tell(news)
        self.server.flush()


@contextmanager
def page_of(robot: Robot, scene: Scene) -> Iterator[Page]:
    with viser_server(robot.name) as (server, relayed):
        yield Page(server, relayed, robot, scene)
