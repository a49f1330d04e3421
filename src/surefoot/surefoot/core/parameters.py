"""Declaring parameters and file formats, and checking users' values against them."""

import functools
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model, model_validator
from pydantic.fields import FieldInfo

from surefoot.core.errors import InputError, unknown
from surefoot.core.plugin_loader import Parameter, names_class, parameters_of

# Dynamic similarity under equal gravity: the power of the robot's size that each unit goes with.
_SIZE_EXPONENTS = {"m": 1, "s": 0.5, "m/s": 0.5, "1/s": -0.5, "rad/s": -0.5}
# The settings that are paths.
_FILES = "gait.library", "gait.swing_shape", "recovery.motions", "sim.model"
_PLUGINS = (  # and those that may name classes
    *("control.policy", "control.behaviours", "pattern.generator"),
    *("balance.law", "whole_body.tasks", "sim.plant"),
)


class Schema(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _in_any_case(cls, content: Any) -> Any:
        """Take keys and fixed choices in any letter case. Names of files and links stay exact.

        A key with nothing after it is as good as absent.
        """
        if not isinstance(content, dict):
            return content
        folded = {}
        for key, value in content.items():
            if (name := str(key).casefold()) in folded:
                raise ValueError(f'"{name}" is given twice')
            annotation = cls.model_fields[name].annotation if name in cls.model_fields else None
            for kind in (annotation, *get_args(annotation)):  # it may be optional
                if isinstance(value, str) and get_origin(kind) is Literal:
                    value = {str(c): c for c in get_args(kind)}.get(value.casefold(), value)
            folded[name] = value
        return {k: v for k, v in folded.items() if v is not None or k not in cls.model_fields}


S = TypeVar("S", bound=Schema)


def parameter(
    default: float, unit: str, limits: tuple[float, float], description: str, scaled: bool = False
) -> Any:
    """Declare a number. A `scaled` default follows the robot's size as its unit dictates."""
    extra: dict[str, Any] = {"unit": unit, "exponent": _SIZE_EXPONENTS[unit] if scaled else 0}
    low, high = limits
    return Field(default, ge=low, le=high, description=description, json_schema_extra=extra)


def option(default: str | bool, description: str) -> Any:
    """Declare a switch, or a choice among names."""
    return Field(default, description=description, json_schema_extra={"unit": "", "exponent": 0})


def choices(field: FieldInfo) -> tuple[str, ...]:
    """Return the names among which an `option` chooses, if it is held to some."""
    return get_args(field.annotation) if get_origin(field.annotation) is Literal else ()


def declarations(schema: type[Schema]) -> dict[str, FieldInfo]:
    """Return the parameters of a schema of sections, by their names `section.key`."""
    return {
        f"{section}.{key}": field
        for section, declared in schema.model_fields.items()
        for key, field in _fields_of(declared.annotation).items()
    }


def bounds(field: FieldInfo) -> tuple[float, float]:
    """Return the least and the greatest value of a `parameter`."""
    low, high = field.metadata
    return low.ge, high.le


def flatten(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Turn `{section: {key: value}}` into `{"section.key": value}`, which passes unchanged."""
    flat: dict[str, Any] = {}
    for name, value in settings.items():
        if isinstance(value, Mapping):
            flat |= {f"{name}.{key}".casefold(): inner for key, inner in flatten(value).items()}
        else:
            flat[str(name).casefold()] = value
    return flat


def rooted(settings: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """Return flat settings with the files that they name made absolute, starting at a folder."""
    paths = {key: path for key in _FILES if isinstance(path := settings.get(key), str) and path}
    policy = settings.get("control.policy", "")
    if not names_class(policy) and Path(str(policy)).suffix:  # else it is a name
        paths["control.policy"] = str(policy)
    return {**settings, **{key: str(folder.absolute() / path) for key, path in paths.items()}}


def scaled_defaults(schema: type[Schema], size: float) -> dict[str, Any]:
    """Return the defaults for a robot `size` times as large as the nominal one."""
    return {name: _scaled_default(field, size) for name, field in declarations(schema).items()}


def configure(schema: type[S], settings: Mapping[str, Any], source: str) -> S:
    """Return a schema of sections, with `settings` laid over its declared defaults.

    A section that names a plugin gains the parameters which that one declares.
    """
    settings, declared = flatten(settings), declarations(schema)
    config = _laid_over(schema, {k: v for k, v in settings.items() if k in declared}, source)
    own = [
        (section, key, declaration)
        for section, name in (each.split(".") for each in _PLUGINS if each in declared)
        for key, declaration in parameters_of(getattr(getattr(config, section), name)).items()
    ]
    if own:
        declared = declarations(schema := _extended(schema, tuple(own)))
    if strays := [name for name in settings if name not in declared]:
        raise InputError(f"{source}: {_unknown_setting(strays[0], declared)}")
    return _laid_over(schema, settings, source) if own else config


def _unknown_setting(name: str, declared: Collection[str]) -> str:
    """A name of three parts is that of a plugin's parameter."""
    section, plugin = name.partition(".")[0], name.rpartition(".")[0]
    naming = [key for key in _PLUGINS if key in declared and key.startswith(f"{section}.")]
    keys = " or ".join(naming)
    if keys and name.count(".") == 2 and not any(it.startswith(f"{plugin}.") for it in declared):
        return f'no setting "{name:.80}"; if it is a plugin\'s, name the class in {keys}'
    return unknown("setting", name, declared)


def _laid_over(schema: type[S], settings: Mapping[str, Any], source: str) -> S:
    sections: dict[str, dict[str, Any]] = {section: {} for section in schema.model_fields}
    for name, value in settings.items():
        section, _, key = name.partition(".")
        sections[section][key] = value
    return validate(schema, sections, source)


@functools.lru_cache(maxsize=64)
def _extended(schema: Any, own: tuple[tuple[str, str, Parameter], ...]) -> Any:
    sections: dict[str, Any] = {}
    for name, key, it in own:
        base = sections.get(name) or schema.model_fields[name].annotation
        field: Any = {
            key: (float, parameter(float(it.default), it.unit, it.limits, it.description))
        }
        sections[name] = create_model(base.__name__, __base__=base, **field)
    fields: Any = {name: (section, ...) for name, section in sections.items()}
    return create_model(schema.__name__, __base__=schema, **fields)


def validate(schema: type[S], content: object, source: str) -> S:
    """Return `content` as a `schema`, or raise the first fault with its key and remedy."""
    try:
        return schema.model_validate(content)
    except ValidationError as error:
        # A misspelt key is also a missing one, and the spelling is the cause.
        fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    keys = fault["loc"]
    if fault["type"] == "extra_forbidden":
        keys, message = keys[:-1], unknown("key", str(keys[-1]), _fields_at(schema, keys[:-1]))
    else:
        message = fault["msg"].removeprefix("Value error, ").replace("Input should", "should")
        message = message.replace("be a valid tuple", "be a list, as [a, b] or in lines of - a")
        message = message.replace("Tuple should", "should").replace(" after validation", "")
        if unit := fault["type"].endswith("than_equal") and _unit(schema, keys):
            message += f" {unit}"
        complete = isinstance(fault.get("ctx", {}).get("error"), InputError)
        if isinstance(fault["input"], str | float | int) and not complete:
            message += f", not {fault['input']!r:.60}"
    raise InputError(": ".join(filter(None, [source, ".".join(map(str, keys)), message])))


def _fields_at(schema: type[Schema], keys: Sequence[int | str]) -> dict[str, FieldInfo]:
    fields = schema.model_fields
    for key in keys:
        fields = _fields_of(fields[key].annotation) if key in fields else fields
    return fields


def _unit(schema: type[Schema], keys: Sequence[int | str]) -> str:
    field = _fields_at(schema, keys[:-1]).get(str(keys[-1]))
    extra: Any = field and field.json_schema_extra
    return extra["unit"] if extra else ""


def _scaled_default(field: FieldInfo, size: float) -> Any:
    extra: Any = field.json_schema_extra
    return field.default * size ** extra["exponent"] if extra["exponent"] else field.default


def _fields_of(annotation: Any) -> dict[str, FieldInfo]:
    """Return the fields of the schema within an annotation such as `list[Command]`."""
    if inner := get_args(annotation):
        return _fields_of(inner[0])
    return dict(getattr(annotation, "model_fields", {}))
