"""A node that commands a robot from outside its graph, with a ROS context of its own."""

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from surefoot.core.errors import InputError
from surefoot_ros.cyclone import reaching_loopback
from surefoot_ros.interfaces import INTERFACES
from surefoot_ros.network import check_namespace, is_real, real_namespace


class Client:
    def __init__(self, name: str, namespace: str, real: bool) -> None:
        check_namespace(namespace.rstrip("/") if real else namespace)
        if real:
            namespace = real_namespace(namespace)
        elif is_real(namespace):
            raise InputError("namespace: for a real robot, leave out /real and pass real=True")
        self._context = rclpy.Context()
        rclpy.init(args=[], context=self._context, signal_handler_options=SignalHandlerOptions.NO)
        with reaching_loopback():
            self.node = rclpy.create_node(name, namespace=namespace, context=self._context)
        self.executor = SingleThreadedExecutor(context=self._context)
        self.executor.add_node(self.node)
        self.services = {
            name: self.node.create_client(declared.kind, name)
            for name, declared in INTERFACES.items()
            if declared.role == "service"
        }

    def close(self) -> None:
        self.executor.shutdown()
        self.node.destroy_node()
        self._context.shutdown()
