"""Run one node: `python -m surefoot_ros NODE --ros-args …`."""

import logging
import sys
from contextlib import ExitStack, closing
from importlib import import_module

import rclpy
from rclpy.signals import SignalHandlerOptions

from surefoot.errors import InputError, RunError, unknown
from surefoot.interruption import interruption
from surefoot_ros import NODES


def main() -> int:
    name = sys.argv[1] if len(sys.argv) > 1 else ""
    logging.basicConfig(format=f"{name}: warning: %(message)s")
    try:
        if name not in NODES:
            raise InputError(unknown("node", name, NODES))
        with interruption() as interrupted, ExitStack() as stack:
            rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
            stack.callback(rclpy.shutdown)
            node = import_module(f"surefoot_ros.nodes.{name}").create()
            stack.enter_context(closing(node)).run(interrupted)
    except (InputError, RunError, OSError) as error:
        print(f"{name}: {error}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    return 0


sys.exit(main())
