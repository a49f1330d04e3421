"""Tables for the terminal."""

from collections.abc import Iterable, Mapping
from typing import Any


def table(columns: Mapping[str, tuple[str, str]], rows: Iterable[Mapping[str, Any]]) -> str:
    """Each heading has a key and a format. Text ("s") is set left, and what is missing is "-"."""
    lines = [list(columns)]
    for row in rows:
        values = [(row.get(key), style) for key, style in columns.values()]
        lines.append(["-" if value is None else format(value, style) for value, style in values])
    layouts = [
        f"{'<' if style == 's' else '>'}{max(map(len, cells))}"
        for (_, style), cells in zip(columns.values(), zip(*lines, strict=True), strict=True)
    ]
    return "\n".join("  ".join(map(format, line, layouts)).rstrip() for line in lines)
