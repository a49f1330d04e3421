"""Keeping the garbage collector out of a control loop."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def frozen_heap() -> Iterator[None]:
    """Exempt all that exists by now. A full collection of that would take many ticks."""
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()


@contextmanager
def paused_collector() -> Iterator[None]:
    """For imports, which make little garbage, and would have it sought again and again."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
