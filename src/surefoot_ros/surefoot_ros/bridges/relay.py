"""A `Link` in a process of its own, which is all of a real robot's stack that the network sees.

DDS is set up once for a whole process. The bridge's keeps to this computer, while this one has the
user's setting, and no services or parameters. It also outlives a bridge that is killed, and then
carries out the will. Each packet between the two is one byte that says what it is, and a message.
"""

import json
import os
import pickle
import signal
import socket
import subprocess
import sys
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from threading import Event, Thread
from typing import TYPE_CHECKING

import rclpy
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.signals import SignalHandlerOptions
from rclpy.task import Future

from surefoot.core.errors import RunError
from surefoot_ros import cyclone
from surefoot_ros.bridges.keeper import Keeper
from surefoot_ros.bridges.link import OTHER_COMMAND, Link, Messages, Receiver, Topic, Will
from surefoot_ros.executor import make_executor
from surefoot_ros.network import INHERITED, outside_real
from surefoot_ros.system import Urgency, claim

if TYPE_CHECKING:
    from surefoot_ros.nodes.managed import ManagedNode

_COMMAND, _WILL, _READY = range(3)
_LARGEST = 1 << 16  # bytes
_BACKLOG = 10  # messages of each input, as in a subscription
_NAP = 0.05  # [s]
_GRACE = 3.0  # [s] for the process to end


class Relay:
    """The bridge's end. `receive` is called by the node's executor.

    A relative topic lies in the robot's namespace as the user gave it, outside /real.
    """

    def __init__(
        self,
        node: "ManagedNode",
        outputs: Sequence[Topic],
        inputs: Sequence[Topic],
        receive: Receiver,
    ) -> None:
        self._executor, self._receive = node.executor, receive
        self._waiting: deque[bytes] = deque(maxlen=_BACKLOG * len(inputs))
        self._closed = self._stays = False
        topics = [
            [(outside_real(node.resolve_topic_name(name)), *rest) for name, *rest in each]
            for each in (outputs, inputs)
        ]
        name = f"{node.get_name()}_link"
        plan = name, outside_real(node.get_namespace()), topics, node.parameters.real_time
        setting = INHERITED.get(cyclone.VARIABLE, "")
        self._socket, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-m", __name__, json.dumps(plan)],
                stdin=theirs.fileno(),
                env=INHERITED | {cyclone.VARIABLE: cyclone.with_many_processes(setting)},
                start_new_session=True,  # what ends the bridge must not end this
            )
        if not self._socket.recv(1):
            self.close()
            raise RunError("the link to the robot did not start; see above")
        self._listener = Thread(target=self._listen, daemon=True)
        self._listener.start()

    @property
    def alive(self) -> bool:
        return self._listener.is_alive()

    def send(self, command: Messages) -> None:
        _send(self._socket, _COMMAND, pickle.dumps(command))

    def leave(self, will: Will) -> None:
        self._stays = bool(will.keeper)
        _send(self._socket, _WILL, pickle.dumps(will))

    def close(self) -> None:
        self._closed = True
        self._socket.shutdown(socket.SHUT_RDWR)
        try:
            if not self._stays:
                self._process.wait(_GRACE)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._socket.close()

    def _listen(self) -> None:
        for packet in _packets(self._socket):
            self._waiting.append(packet)
            self._executor.create_task(self._pass_on)

    def _pass_on(self) -> None:
        """An executor need not run its tasks in order, so each takes the oldest packet."""
        if self._waiting and not self._closed:
            packet = self._waiting.popleft()
            self._receive(packet[0], packet[1:])


def _send(end: socket.socket, kind: int, message: bytes) -> None:
    """Neither side waits for the other, whose death it learns of as it reads."""
    with suppress(OSError):
        end.send(bytes([kind]) + message, socket.MSG_DONTWAIT)


def _packets(end: socket.socket) -> Iterator[bytes]:
    with suppress(OSError):
        while packet := end.recv(_LARGEST):
            yield packet


class _FarEnd:
    """The robot's end. Once the bridge is gone, the will's keeper answers the robot in its place.

    That lasts until the joints fall silent, another program commands them, or this is told to end.
    """

    def __init__(
        self, bridge: socket.socket, node: Node, topics: Sequence[Sequence[Topic]]
    ) -> None:
        self._bridge, self._node = bridge, node
        self._link = Link(node, topics[0], topics[1], self._receive)
        self._keeper: Keeper | None = None
        self._ends_at = 0.0  # of the hold
        self._ended = Event()

    def serve(self) -> None:
        will = Will()
        for packet in _packets(self._bridge):
            if packet[0] == _COMMAND:
                self._link.send(pickle.loads(packet[1:]))
            else:
                self._link.leave(will := pickle.loads(packet[1:]))
        if will.keeper:
            self._hold(will.keeper)
        self._link.close()

    def end_hold(self, *_: object) -> None:
        if self._keeper:
            self._ended.set()

    def _hold(self, keeper: Keeper) -> None:
        self._ends_at, self._keeper = time.monotonic() + keeper.timeout, keeper
        advice = f"launch again and arm it, or hoist it and end this by `kill {os.getpid()}`"
        with suppress(OSError):
            print(f"{self._node.get_name()}: holds the robot's pose; {advice}", file=sys.stderr)
        for stream in (sys.stdout, sys.stderr):  # or whoever reads them would wait for this
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        while time.monotonic() < self._ends_at and not self._ended.wait(_NAP):
            pass
        self._keeper = None

    def _receive(self, channel: int, message: bytes) -> None:
        if not (keeper := self._keeper):
            _send(self._bridge, channel, message)
        elif channel == OTHER_COMMAND:
            self._link.leave(Will())
            self._keeper = None
            self._ended.set()
        elif channel == keeper.channel and (command := keeper.answer(message)):
            self._link.send((command,))
            self._ends_at = time.monotonic() + keeper.timeout


def main() -> int:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)  # it ends when the bridge has, or the hold after it
    name, namespace, topics, real_time = json.loads(sys.argv[1])
    bridge = socket.socket(fileno=sys.stdin.fileno())
    try:
        rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
        node = Node(
            name,
            namespace=namespace,
            enable_rosout=False,
            start_parameter_services=False,
            parameter_overrides=[Parameter("start_type_description_service", value=False)],
        )
    except RuntimeError as error:
        print(f"{name}: {' '.join(str(error).split())}", file=sys.stderr)
        return 1
    far_end = _FarEnd(bridge, node, [[Topic(*topic) for topic in each] for each in topics])
    signal.signal(signal.SIGTERM, far_end.end_hold)
    executor, never = make_executor(), Future()
    executor.add_node(node)
    _send(bridge, _READY, b"")
    (commands := Thread(target=far_end.serve, daemon=True)).start()
    if real_time:
        claim(Urgency.BRIDGE)  # the bridge gives any advice
    while commands.is_alive():
        executor.spin_until_future_complete(never, timeout_sec=0.1)
    executor.shutdown()
    node.destroy_node()
    rclpy.shutdown()
    return 0


if __name__ == "__main__":
    sys.exit(main())
