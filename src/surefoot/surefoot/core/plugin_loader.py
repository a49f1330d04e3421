"""Finding and making the classes that users name in parameters, as module:Class."""

import inspect
import re
from abc import ABC
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any

from surefoot.core.errors import InputError, PluginError, unknown

if TYPE_CHECKING:
    from surefoot.robot.model.robot import Robot

_CLASS_NAME = re.compile(r"(?!\d)\w+(\.(?!\d)\w+)*:(?!\d)\w+")


class Plugin(ABC):  # noqa: B024 - each kind of plugin adds its abstract methods
    def __init__(self, robot: "Robot", period: float) -> None:
        self.robot, self.omega, self.period = robot, robot.omega, period


@dataclass(frozen=True)
class Parameter:
    """A number that settings can change, declared in the body of a plugin's class.

    With `gain = Parameter(2.5, "1/s", (0, 10), "…")` in the balance law `CapturePoint`, the setting
    is `balance.capture_point.gain`. `self.gain` has its value, even within `__init__`.
    """

    _PUBLIC = ()

    default: float
    unit: str
    limits: tuple[float, float]
    description: str

    def __post_init__(self) -> None:
        if not (len(self.limits) == 2 and self.limits[0] <= self.default <= self.limits[1]):
            raise InputError(f"Parameter: {self.default} should lie within {self.limits}")
        object.__setattr__(self, "limits", tuple(self.limits))  # a list could not be hashed

    def __get__(self, plugin: object, kind: type) -> Any:
        return self if plugin is None else float(self.default)


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()


def by_name(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Return settings with each class as module:Class, so that a file can hold them."""

    def name(each: object) -> object:
        return f"{each.__module__}:{each.__name__}" if isinstance(each, type) else each

    return {
        key: [*map(name, value)] if isinstance(value, list | tuple) else name(value)
        for key, value in settings.items()
    }


def names_class(value: object) -> bool:
    """Whether it is a class, or like module:Class."""
    return isinstance(value, type) or bool(isinstance(value, str) and _CLASS_NAME.fullmatch(value))


def parameters_of(given: object) -> dict[str, Parameter]:
    """Return the parameters of any plugins that a setting names, by their keys in its section."""
    kinds = map(_find, filter(names_class, _listed(given)))
    return {key: getattr(kind, name) for kind in kinds for key, name in _keys(kind).items()}


def built_in_or_plugin(value: object, names: Sequence[str], base: str) -> str | type:
    """Check that a value is one of some names, or a subclass of a `base` in `surefoot.plugins`."""
    if isinstance(value, str) and value.casefold() in names:
        return value.casefold()
    if isinstance(value, Plugin):
        raise InputError(f"give the class {type(value).__name__} itself, not an instance")
    if not (isinstance(value, str | type) and names_class(value)):
        built_in = f"{', '.join(names)}, or " * bool(names)
        raise ValueError(f"should be {built_in}a class of your own as module:Class")
    found, kind = _find(value), _find(f"surefoot.plugins:{base}")
    if not (isinstance(found, type) and issubclass(found, kind)):
        raise InputError(f"{value} should be a subclass of surefoot.plugins.{base}")
    if inspect.isabstract(found):
        missing = ", ".join(vars(found)["__abstractmethods__"])
        raise InputError(f"{found.__name__} lacks the method {missing}")
    try:
        inspect.signature(found).bind("robot", "period")
    except TypeError:
        raise InputError(f"{found.__name__}.__init__ should take (robot, period)") from None
    return value


def plugin_list(value: object, base: str) -> str | tuple[str | type, ...]:
    """Check some plugins: one class, a list of them, or their names with commas between."""
    plugins = [built_in_or_plugin(each, (), base) for each in _listed(value)]
    named = all(isinstance(each, str) for each in plugins)
    return ",".join(map(str, plugins)) if named else tuple(plugins)


def make_plugins(given: object, robot: "Robot", period: float, section: object) -> list[Any]:
    return [make_plugin(each, robot, period, section) for each in _listed(given)]


def make_plugin(given: str | type, robot: "Robot", period: float, section: object) -> Any:
    """`section` is the one that names the plugin, and so has the values of its parameters."""
    plugin = (kind := _find(given)).__new__(kind)
    vars(plugin).update({name: getattr(section, key) for key, name in _keys(kind).items()})
    plugin.__init__(robot, period)
    if not hasattr(plugin, "omega"):
        name = type(plugin).__name__
        raise PluginError(f"{name}.__init__ should call super().__init__(robot, period)")
    return plugin


def _keys(kind: type) -> dict[str, str]:
    """Return the attribute behind each key of a plugin's parameters."""
    declared = inspect.getmembers(kind, lambda member: isinstance(member, Parameter))
    return {f"{snake_case(kind.__name__)}.{name.casefold()}": name for name, _ in declared}


def _listed(value: object) -> Sequence[Any]:
    if isinstance(value, str):
        return value.replace(",", " ").split()
    return value if isinstance(value, list | tuple) else [value]


def _find(given: str | type) -> Any:
    """A module is sought on Python's path alone, never beside a file that names it."""
    if isinstance(given, type):
        return given
    path, _, name = given.partition(":")
    try:
        module = import_module(path)
    except ModuleNotFoundError as error:
        remedy = "install it, or put its folder on PYTHONPATH"
        if path.endswith(".py"):
            remedy = "leave out .py, and put its folder on PYTHONPATH"
        raise InputError(f"{error}; {remedy}") from None
    except (ImportError, SyntaxError) as error:
        raise InputError(str(error)) from None
    if not hasattr(module, name):
        classes = dict(inspect.getmembers(module, inspect.isclass))
        raise InputError(f"{path}: {unknown('class', name, classes)}")
    return getattr(module, name)
