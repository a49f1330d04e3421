"""Finding and making a user's balance law or pattern generator."""

import inspect
import re
from collections.abc import Sequence
from importlib import import_module
from typing import Any

from surefoot.errors import InputError, OwnClassError, unknown
from surefoot.model.robot import Robot

_CLASS_NAME = re.compile(r"(?!\d)\w+(\.(?!\d)\w+)*:(?!\d)\w+")


def built_in_or_own(value: object, names: Sequence[str], base: type) -> str | type:
    """Check the value of an `option` that takes one of some names, or a user's class."""
    if isinstance(value, str) and value.casefold() in names:
        return value.casefold()
    if not (isinstance(value, type) or (isinstance(value, str) and _CLASS_NAME.fullmatch(value))):
        raise ValueError(f"should be {', '.join(names)}, or a class of your own as module:Class")
    if not (isinstance(found := _find(value), type) and issubclass(found, base)):
        raise InputError(f"{value} should be a subclass of surefoot.plugins.{base.__name__}")
    if inspect.isabstract(found):
        missing = ", ".join(vars(found)["__abstractmethods__"])
        raise InputError(f"{found.__name__} lacks the method {missing}")
    try:
        inspect.signature(found).bind("robot", "period")
    except TypeError:
        raise InputError(f"{found.__name__}.__init__ should take (robot, period)") from None
    return value


def make_own(given: str | type, robot: Robot, period: float) -> Any:
    own = _find(given)(robot, period)
    if not hasattr(own, "omega"):
        name = type(own).__name__
        raise OwnClassError(f"{name}.__init__ should call super().__init__(robot, period)")
    return own


def _find(given: str | type) -> Any:
    """A module is sought on Python's path alone, never beside a file that names it."""
    if isinstance(given, type):
        return given
    path, _, name = given.partition(":")
    try:
        module = import_module(path)
    except ModuleNotFoundError as error:
        raise InputError(f"{error}; install it, or put its folder on PYTHONPATH") from None
    except (ImportError, SyntaxError) as error:
        raise InputError(str(error)) from None
    if not hasattr(module, name):
        classes = dict(inspect.getmembers(module, inspect.isclass))
        raise InputError(f"{path}: {unknown('class', name, classes)}")
    return getattr(module, name)
