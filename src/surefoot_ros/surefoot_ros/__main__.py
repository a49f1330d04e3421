"""Run one node: `python -m surefoot_ros NODE --ros-args …`."""

import logging
import sys
from importlib import import_module

import rclpy
from rclpy.signals import SignalHandlerOptions

from surefoot.errors import InputError, RunError, unknown
from surefoot.interruption import interruption
from surefoot_ros import NODES


def main() -> int:
    name = sys.argv[1] if len(sys.argv) > 1 else ""
    logging.basicConfig(format=f"{name}: warning: %(message)s")
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        if name not in NODES:
            raise InputError(unknown("node", name, NODES))
        node = import_module(f"surefoot_ros.nodes.{name}").create()
        with interruption() as interrupted:
            node.run(interrupted)
        node.close()
    except (InputError, RunError, OSError) as error:
        print(f"{name}: {error}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    finally:
        rclpy.shutdown()
    return 0


sys.exit(main())
