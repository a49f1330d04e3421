"""`surefoot teleop`."""

import math
import os
import re
import select
import sys
import termios
import time
import tty
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event
from typing import Any

from surefoot.core.errors import InputError
from surefoot.core.interruption import interruption
from surefoot.tools.playing.request import ros_module

_HELP = "Hold W S or ↑ ↓ to walk, A D or ← → to turn, Q E to step aside. Ctrl-C ends."
_LETTERS = {
    "w": (1, 0, 0),
    "s": (-1, 0, 0),
    "q": (0, 1, 0),
    "e": (0, -1, 0),
    "a": (0, 0, 1),
    "d": (0, 0, -1),
}
_ARROWS = {"A": "w", "B": "s", "D": "a", "C": "d"}  # by the ends of their escape sequences
_KEY = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1bO.|\x1b.|.", re.DOTALL)
_AT_REST = 0, 0, 0
# A terminal tells of no release, and repeats a key only after a pause of up to two thirds of this.
_HELD = 0.75  # [s]
_PERIOD = 0.05  # [s]


def main(arguments: Namespace) -> int:
    if not sys.stdin.isatty():
        raise InputError("teleop: reads keys, so it needs a terminal")
    with ros_module("remote").connected(arguments.namespace, arguments.real) as remote:
        remote.robot_source()
        print(_HELP, flush=True)
        with interruption() as interrupted, _keys_at_once():
            _drive(remote, interrupted)
    print()
    return 0


def sticks_of(typed: bytes) -> tuple[int, int, int]:
    """Return what the last of some keys asks for. An escape sequence is one key."""
    key = _KEY.findall(typed.decode("latin-1"))[-1]
    if key[:-1] in ("\x1b[", "\x1bO"):
        key = _ARROWS.get(key[-1], "")
    return _LETTERS.get(key.lower(), _AT_REST)


def _drive(remote: Any, interrupted: Event) -> None:
    """Any key that does not drive stops the robot at once."""
    sticks, released_at, shown = _AT_REST, -math.inf, ""
    try:
        while not interrupted.is_set():
            before = sticks
            if select.select([sys.stdin], [], [], _PERIOD)[0]:
                if not (typed := os.read(sys.stdin.fileno(), 1024)):
                    return
                sticks, released_at = sticks_of(typed), time.monotonic() + _HELD
            elif time.monotonic() > released_at:
                sticks = _AT_REST
            if any(sticks) or any(before):
                remote.steer(*sticks)
            if (status := remote.status()) != shown:
                print(f"\r\x1b[K{(shown := status):.78}", end="", flush=True)
    finally:
        if any(sticks):
            remote.steer(*_AT_REST)


@contextmanager
def _keys_at_once() -> Iterator[None]:
    before = termios.tcgetattr(sys.stdin)
    try:
        tty.setcbreak(sys.stdin)
        yield
    finally:
        termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, before)
