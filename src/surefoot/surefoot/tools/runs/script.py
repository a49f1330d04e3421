"""A script that commands a controller in the course of a run."""

from collections.abc import Callable, Iterator
from numbers import Real
from typing import TypeAlias

from surefoot.core.errors import InputError

Wait: TypeAlias = float | Callable[[], object] | None
Steps: TypeAlias = Iterator[Wait]


class Script:
    """Runs a generator, which yields what it waits for: seconds, a condition, or the next tick."""

    def __init__(self, steps: Steps) -> None:
        if not isinstance(steps, Iterator):
            raise InputError("script: should be a function with a `yield` in it")
        self.done, self._steps = False, steps
        self._until: Callable[[float], object] = lambda _: True

    def advance(self, now: float) -> None:
        """Call it before each tick."""
        if self.done or not self._until(now):
            return
        try:
            wait = next(self._steps)
        except StopIteration:
            self.done = True
            return
        if not (wait is None or callable(wait) or isinstance(wait, Real)):
            raise InputError(f"script: should yield seconds, a function or None, not {wait!r:.40}")
        self._until = lambda time: wait() if callable(wait) else time > now + (wait or 0) - 1e-9
