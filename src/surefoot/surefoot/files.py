"""Finding, reading and writing files."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from surefoot.errors import InputError

MAX_YAML_BYTES = 256_000
MAX_YAML_DEPTH = 20
MAX_JSON_BYTES = 20_000_000
_IN_CHECKOUT = {"config": "config", "surefoot_msgs": "src/surefoot_msgs"}


def data_folder(name: str) -> Path:
    """Return one of Surefoot's own data folders, whether installed or in a checkout."""
    for parent in Path(__file__).resolve().parents:
        if (parent / "src/surefoot_msgs").is_dir():
            return parent / _IN_CHECKOUT[name]
        if (parent / "share/surefoot" / name).is_dir():
            return parent / "share/surefoot" / name
    raise FileNotFoundError(f"share/surefoot/{name} is missing from this installation")


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if len(content) > limit:
        raise InputError(f"{path}: larger than the limit of {limit:,} bytes")
    return content


def read_yaml(path: Path) -> dict[Any, Any]:
    content = parse_yaml(read_bytes(path, MAX_YAML_BYTES), str(path))
    if not isinstance(content, dict):
        raise InputError(f'{path}: expected lines of "key: value"')
    return content


def read_json(path: Path) -> dict[str, Any]:
    content = parse_json(read_bytes(path, MAX_JSON_BYTES), str(path))
    if not isinstance(content, dict):
        raise InputError(f"{path}: expected a JSON object")
    return content


def parse_json(text: bytes | str, source: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source}: not valid JSON: {error}") from None


def parse_yaml(text: bytes | str, source: str) -> Any:
    parser = YAML(typ="safe", pure=True)
    parser.max_depth = MAX_YAML_DEPTH
    try:
        return parser.load(text)
    except MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        hint = "; put a name that starts with * in quotes" * (
            "undefined alias" in str(error.problem)
        )
        raise InputError(f"{source}: {line}not valid YAML: {error.problem:.120}{hint}") from None
    except (YAMLError, ValueError, TypeError) as error:
        raise InputError(f"{source}: not valid YAML: {str(error).splitlines()[0]:.120}") from None


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a path to write to. It replaces `path` only if the block ends well."""
    partial = path.with_name(f".{path.stem}.{os.getpid()}{path.suffix}")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
