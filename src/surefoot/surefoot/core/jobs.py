"""Work that is too long for one tick, as a generator that pauses after each small slice of it.

That needs no thread, and since slices are counted rather than timed, a seed repeats a run.
"""

from collections.abc import Generator
from typing import TypeAlias, TypeVar

T = TypeVar("T")
Job: TypeAlias = Generator[None, None, T]


def finish(job: Job[T]) -> T:
    """Do all that is left of a job at once, and return its result."""
    try:
        while True:
            next(job)
    except StopIteration as end:
        return end.value
