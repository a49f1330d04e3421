"""The definitions of messages: ours, and those that a log has stored, which may differ."""

import dataclasses
import functools
import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_type_hints

from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, TypesysError, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from surefoot.core import signals
from surefoot.core.files import data_folder
from surefoot.core.memo import file_stamp, remembered
from surefoot.io.cdr import COUNTED, NUMBERS

# A stored message's field or constant, and its name today. A message itself is known by its place,
# so `Span` became `GaitPhase` with no entry. A name that is listed cannot be used again.
RENAMED = {("Span", "phase"): "kind", ("Pattern", "spans"): "phases"}

_LOGGED = "surefoot_msgs/", "builtin_interfaces/", "std_msgs/", "sensor_msgs/msg/JointState"
_LONGEST = 64_000  # [bytes] of a stored definition
_DEEPEST = 10  # messages within each other
_MOST_FIELDS = 2000  # with those of nested messages
_PLACEHOLDER: Any = [("_", (Nodetype.BASE, ("uint8", 0)))]  # ROS's byte for an empty message


@dataclasses.dataclass(frozen=True, eq=False)
class Definition:
    """Of a message, or of one field. `length` is None for a single value, or may be `COUNTED`."""

    type: str
    length: int | None
    fields: dict[str, "Definition"]
    constants: dict[str, Any]  # all that were defined along with it

    def __str__(self) -> str:
        return self.type if self.length is None else f"{self.type}[{self.length or ''}]"

    @property
    def signal(self) -> Any:
        """The class of one of our messages."""
        return getattr(signals, self.type.rpartition("/")[2], object)

    def hint(self, name: str) -> Any:
        return get_type_hints(self.signal, include_extras=True).get(name)

    def default(self, name: str) -> Any:
        field = getattr(self.signal, "__dataclass_fields__", {}).get(name, dataclasses.field())
        if field.default_factory is not dataclasses.MISSING:
            return field.default_factory()
        if field.default is dataclasses.MISSING:
            raise ValueError(f"{self.type} was stored without {name}, which has no default")
        return field.default

    def check(self, name: str, stored: "Definition") -> None:
        """Refuse a stored field that cannot be read as the one of that name."""
        ours = self.fields[name]
        lengths_differ = ours.length and stored.length and ours.length != stored.length
        if ours._form != stored._form or lengths_differ:
            raise ValueError(f"{name} was stored as {stored}, which cannot be read as {ours}")

    @property
    def _form(self) -> tuple[bool, ...]:
        is_stamp = list(self.fields) == ["sec", "nanosec"]
        return self.type in NUMBERS, self.type == "string", is_stamp, self.length is None

    def members(self, enum: Any) -> dict[Any, Any]:
        """Return the member that each stored value stands for: by name, if it has constants."""
        named = {self.constants[each.name]: each for each in enum if each.name in self.constants}
        return named or {each.value: each for each in enum}


@functools.cache
def typestore() -> Typestore:
    """Return the standard messages, and ours. It runs generated code, so no log's may enter it."""
    store = get_typestore(Stores.ROS2_JAZZY)
    definitions: dict[str, Any] = {}
    for path in data_folder("surefoot_msgs").glob("msg/*.msg"):
        text = path.read_text(encoding="utf-8")
        definitions |= get_types_from_msg(text, f"surefoot_msgs/msg/{path.stem}")
    store.register(definitions)
    return store


@functools.cache
def own_definition(name: str) -> Definition:
    return _resolve(_own_messages()[0], (name,), {}, itertools.count())


def own_text(name: str) -> str:
    """Return a definition as a log stores it."""
    return _own_messages()[1][name]


@functools.cache
def _own_messages() -> tuple[Any, dict[str, str]]:
    """Return the fields and the texts of ours, and of the standard ones that a log holds."""

    def parse() -> Any:
        store = typestore()
        names = [name for name in store.fielddefs if name.startswith(_LOGGED)]
        texts = {name: store.generate_msgdef(name, ros_version=2)[0] for name in names}
        return {name: store.fielddefs[name] for name in names}, texts

    files = Path(__file__), *sorted(data_folder("surefoot_msgs").glob("msg/*.msg"))
    return remembered(map(file_stamp, files), parse)


@functools.lru_cache(maxsize=64)
def stored_definition(name: str, text: bytes) -> Definition:
    """Parse a schema of the encoding `ros2msg`, with today's names for its fields."""
    if len(name) + len(text) > _LONGEST:
        raise ValueError(f"its definition is longer than {_LONGEST} bytes")
    try:
        types = get_types_from_msg(text.decode(), name)
    except (TypesysError, ValueError, AssertionError):
        raise ValueError("its definition is not that of a ROS 2 message") from None
    constants = {key: value for each in types for key, value in _constants(types, each).items()}
    return _resolve(types, (name,), constants, itertools.count())


def _resolve(
    types: Any, path: tuple[str, ...], constants: dict[str, Any], count: Iterator[int]
) -> Definition:
    """Return the last message of a `path`, in which each one holds the next."""
    *outer, message = path
    if message not in types:
        raise ValueError(f"{message!r} is not defined")
    if message in outer:
        raise ValueError(f"{message} contains itself")
    fields, known = {}, constants | _constants(types, message)
    for name, (form, details) in types[message][1] or _PLACEHOLDER:
        if len(path) > _DEEPEST or next(count) >= _MOST_FIELDS:
            raise ValueError(f"it has more than {_MOST_FIELDS} fields, or {_DEEPEST} levels")
        if (name := _renamed(message, name)) in fields:
            raise ValueError(f"{message} has {name} twice")
        length = None
        if form in (Nodetype.ARRAY, Nodetype.SEQUENCE):
            length = details[1] if form == Nodetype.ARRAY else COUNTED
            form, details = details[0]
        if form == Nodetype.NAME:
            nested = _resolve(types, (*path, details), constants, count)
            fields[name] = dataclasses.replace(nested, length=length)
        else:
            fields[name] = Definition(details[0], length, {}, known)
    return Definition(message, None, fields, known)


def _constants(types: Any, message: str) -> dict[str, Any]:
    return {_renamed(message, name): value for name, _, value in types[message][0]}


def _renamed(message: str, name: str) -> str:
    return RENAMED.get((message.rpartition("/")[2], name), name)
