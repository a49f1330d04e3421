"""Services that answer with what became of their command, in another node."""

import time
from collections.abc import Callable
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future

from surefoot.control.manipulation.commands import Manipulator, command_numbers
from surefoot.core.errors import InputError
from surefoot.core.signals import ManipulationCommand, ManipulationStatus
from surefoot_ros.interfaces import INTERFACES
from surefoot_ros.nodes.managed import ManagedNode

_PATIENCE, _POLL = 15.0, 1.0  # [s] of wall time with no status


class Answers(Manipulator):
    """Its commands are numbered, and a status with the same number tells how each has ended."""

    def __init__(self, node: ManagedNode, send: Callable[[ManipulationCommand], None]) -> None:
        self._node, self._send, self._numbers = node, send, command_numbers()
        self._awaited: dict[int, Future] = {}
        self._group, self._heard_at = ReentrantCallbackGroup(), 0.0

    def connect(self) -> None:
        self._node.every(_POLL, self._poll)

    def serve(self, name: str, give: Callable[..., None]) -> None:
        """`give` takes the request's fields, and calls one of this object's commands."""

        async def answer(request: Any, response: Any) -> Any:
            try:
                give(*(getattr(request, field) for field in request.get_fields_and_field_types()))
                response.message = await self._latest
            except InputError as error:
                response.message = str(error)
            response.success = not response.message
            return response

        self._node.create_service(INTERFACES[name].kind, name, answer, callback_group=self._group)

    def on_status(self, status: ManipulationStatus) -> None:
        self._heard_at = time.monotonic()
        if status.ended in self._awaited:
            self._end(status.ended, status.reason)

    def abort(self, reason: str) -> None:
        for number in list(self._awaited):
            self._end(number, reason)

    def _manipulate(self, command: ManipulationCommand) -> None:
        if not self._node.active:
            raise InputError(f"{self._node.get_name()} is not active")
        command.number, self._heard_at = next(self._numbers), time.monotonic()
        self._latest = self._awaited[command.number] = Future(executor=self._node.executor)
        self._send(command)

    def _poll(self) -> None:
        if time.monotonic() > self._heard_at + _PATIENCE:
            self.abort(f"the controller did not answer for {_PATIENCE:.0f} s")

    def _end(self, number: int, reason: str) -> None:
        self._awaited.pop(number).set_result(reason)
        self._node.executor.wake()
