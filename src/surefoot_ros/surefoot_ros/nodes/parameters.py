"""The declarations of the core, as a node's ROS parameters."""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from pydantic.fields import FieldInfo
from rcl_interfaces.msg import (
    FloatingPointRange,
    IntegerRange,
    ParameterDescriptor,
    SetParametersResult,
)
from rclpy.node import Node
from rclpy.parameter import Parameter

from surefoot.core.errors import InputError
from surefoot.core.parameters import bounds, choices, declarations, flatten
from surefoot.robot.config import Config
from surefoot.robot.model.robot import Robot, load_quietly
from surefoot_ros.interfaces import NODE_PARAMETERS
from surefoot_ros.network import is_confined, is_real, refuse_real

_OTHERS = {"sim", "pace", "scene", "camera", "qos_overrides"}  # no concern of the controller's
_load = functools.cache(load_quietly)  # composed nodes share their robot


class Parameters:
    """Sections that several nodes read are fixed, since those nodes have to agree on them."""

    def __init__(
        self,
        node: Node,
        build: Callable[[Robot, Mapping[str, Any], str], Config],
        reads: Sequence[str],
        tunes: Sequence[str],
        on_tuned: Callable[[], None],
    ) -> None:
        self._node, self._build, self._on_tuned = node, build, on_tuned
        # rclpy has no public view of undeclared parameters, and would pass over a misspelt one.
        self._given = {name: given.value for name, given in node._parameter_overrides.items()}
        self.robot = _load(self.fixed("each", "robot"))
        self.simulated = self.fixed("each", "simulated")
        self.real_time = self.fixed("each", "real_time")
        self.in_lockstep = self._given.get("pace.lockstep", True)
        self._check_place(node.get_namespace(), self.fixed("each", "localhost"))
        self.settings = {
            name: value
            for name, value in self._given.items()
            if "." in name and name.partition(".")[0] not in _OTHERS - set(reads)
        }
        self.config = build(self.robot, self.settings, "parameters")
        values = flatten(self.config.model_dump())
        for name, field in declarations(type(self.config)).items():
            if (section := name.partition(".")[0]) in (*reads, *tunes):
                descriptor = _describe(field, read_only=section not in tunes)
                node.declare_parameter(name, values[name], descriptor, ignore_override=True)
        node.add_on_set_parameters_callback(self._on_set)

    def fixed(self, owner: str, name: str, default: Any = None) -> Any:
        """Declare one of the `NODE_PARAMETERS`, and return its value."""
        usual, description = NODE_PARAMETERS[owner][name]
        value = self._given.get(name, default := default or usual)
        if type(value) is not type(default):
            raise InputError(
                f"parameters: {name}: should be like {default!r:.60}, not {value!r:.60}"
            )
        descriptor = ParameterDescriptor(description=description, read_only=True)
        self._node.declare_parameter(name, value, descriptor, ignore_override=True)
        return value

    def robot_topic(self, owner: str, name: str, default: str = "") -> str:
        """Declare one of a real robot's topics. Those of a simulator lie under `sim/`.

        So a rehearsal cannot drive a real robot, even with that robot's parameter file.
        """
        topic = self.fixed(owner, name, default)
        return f"sim/{topic.lstrip('/')}" if topic and self.simulated else topic

    def _check_place(self, namespace: str, localhost: bool) -> None:
        """The process was placed by its arguments before ROS had read them. The two must agree."""
        if self.simulated:
            refuse_real(namespace)
        elif is_real(namespace) and localhost and not is_confined():
            raise InputError("parameters: localhost: give it to all nodes of a process alike")

    def _on_set(self, parameters: list[Parameter]) -> SetParametersResult:
        if changes := {p.name: p.value for p in parameters if "." in p.name}:
            try:
                self._check(changes)
                self.config = self._build(self.robot, self.settings | changes, "")
            except InputError as error:
                return SetParametersResult(successful=False, reason=str(error))
            self.settings |= changes
            self._on_tuned()
        return SetParametersResult(successful=True)

    def _check(self, changes: Mapping[str, Any]) -> None:
        """Dynamic typing lets anything pass for a number, a deletion too.

        An import would stall the node, and let the network choose what code it runs.
        """
        declared = declarations(type(self.config))
        for name, value in changes.items():
            number = name in declared and declared[name].annotation is float
            if number and type(value) not in (int, float):
                raise InputError(f"{name}: should be a number, not {value!r:.60}")
            if isinstance(value, str) and ":" in value and value != self._given.get(name):
                raise InputError(f"{name}: a class of your own can be named only at the start")


def _describe(field: FieldInfo, read_only: bool) -> ParameterDescriptor:
    """Numbers are dynamically typed, so that 3 will do for 3.0."""
    extra: Any = field.json_schema_extra
    descriptor = ParameterDescriptor(
        description=f"{field.description} [{extra['unit']}]".removesuffix(" []"),
        additional_constraints=" or ".join(choices(field)),
        read_only=read_only,
        dynamic_typing=field.annotation is float,
    )
    if field.metadata:
        low, high = bounds(field)
        if field.annotation is int:
            descriptor.integer_range = [IntegerRange(from_value=low, to_value=high)]
        else:
            span = FloatingPointRange(from_value=float(low), to_value=float(high))
            descriptor.floating_point_range = [span]
    return descriptor
