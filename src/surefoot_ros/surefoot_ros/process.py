"""Run nodes in this process: `python -m surefoot_ros NODE… --ros-args …`."""

import logging
import os
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from itertools import takewhile
from pkgutil import resolve_name
from threading import Event
from typing import TYPE_CHECKING

from surefoot.core.errors import InputError, RunError, unknown
from surefoot.core.gc_freeze import frozen_heap, paused_collector
from surefoot.core.interruption import interruption
from surefoot_ros.deadline import Deadline
from surefoot_ros.graph import NODES
from surefoot_ros.network import CONFINABLE, confinement
from surefoot_ros.placement import place
from surefoot_ros.system import claim

if TYPE_CHECKING:
    from surefoot_ros.nodes.managed import ManagedNode


def main() -> int:
    deadline = Deadline()
    deadline.status = _main(deadline)
    return deadline.status


def _main(deadline: Deadline) -> int:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # threads only slow matrices this small
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # launch sends a second one as the node ends
    names = list(takewhile(lambda argument: argument != "--ros-args", sys.argv[1:])) or [""]
    try:
        for name in names:
            if name not in NODES:
                raise InputError(unknown("node", name, NODES))
        with interruption() as interrupted:
            _run(names, interrupted, deadline)
    except (InputError, RunError, OSError) as error:
        print(f"{' '.join(names)}: {error}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    return 0


def _run(names: Sequence[str], interrupted: Event, deadline: Deadline) -> None:
    import rclpy
    from rclpy.signals import SignalHandlerOptions
    from rclpy.utilities import get_rmw_implementation_identifier

    from surefoot_ros.executor import make_executor

    arguments, confined = place(names, sys.argv[1 + len(names) :])
    if confined:
        _confine(get_rmw_implementation_identifier())
    with paused_collector():
        kinds = [resolve_name(f"surefoot_ros.{NODES[name]}") for name in names]
    with ExitStack() as stack:
        try:
            rclpy.init(args=arguments, signal_handler_options=SignalHandlerOptions.NO)
        except RuntimeError as error:
            raise InputError(" ".join(str(error).split())) from None
        stack.callback(rclpy.shutdown)
        executor = make_executor()
        stack.callback(executor.shutdown)
        nodes = [
            stack.enter_context(closing(kind(name)))
            for name, kind in zip(names, kinds, strict=True)
        ]
        stack.callback(deadline.free.set)
        logging.basicConfig(handlers=[_RosLog(nodes[-1].log)], format="%(message)s")
        for node in nodes:
            executor.add_node(node)
            stack.callback(node.finish)
        for node in nodes:
            if node.has_last_words:
                deadline.free.clear()
            node.start()
        _take_priority(nodes)
        stack.enter_context(frozen_heap())
        max(nodes, key=lambda node: node.keeps_time).run(interrupted)


def _take_priority(nodes: "Sequence[ManagedNode]") -> None:
    """A simulator in lockstep waits for every node, and would only starve the computer."""
    first = max(nodes, key=lambda node: node.urgency)
    if all(node.in_background for node in nodes):
        os.nice(10)
    elif first.urgency and first.on_the_clock and first.parameters.real_time:
        advice = claim(first.urgency)
        if advice and first.get_name().endswith("_bridge"):
            first.log(advice)


def _confine(middleware: str) -> None:
    if middleware not in CONFINABLE:
        raise InputError(
            f"cannot keep {middleware} to this computer; "
            "use Fast DDS or Cyclone DDS, or set localhost to false"
        )
    os.environ.update(confinement())


class _RosLog(logging.Handler):
    """Takes the core's warnings to the console and `/rosout`."""

    def __init__(self, log: Callable[[str], None]) -> None:
        super().__init__()
        self._log = log

    def emit(self, record: logging.LogRecord) -> None:
        self._log(self.format(record))
