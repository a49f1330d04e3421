"""What the README claims, and what the benchmarks stored."""

import json
import re

import pytest

from trial import ROBOTS, ROOT

SPEED, STAIRS, SLOPE = "Fastest walk", "Stairs", "Slope"
STEPPING, STANDING = "Sideways push survived while stepping", "Push survived while standing"


def readme(pattern):
    """Return the groups of a pattern's match in the README."""
    match = re.search(pattern, (ROOT / "README.md").read_text(encoding="utf-8"), re.MULTILINE)
    assert match, f"README.md no longer has {pattern}"
    return match.groups()


def cell(row, robot):
    """Return a cell of the README's table, by the first words of its row."""
    readme(r"^\| Under `field` \| [^|]*reference[^|]*\| Talos \| G1 \|$")
    return readme(rf"^\| {row}[^|]*\|" + r" ([^|]+) \|" * 3)[ROBOTS.index(robot)]


def claim(row, robot):
    return float(cell(row, robot))


def stored(section):
    """Return what each command of a section of docs/results.md printed."""
    if not (file := ROOT / f"docs/results/{section}.json").exists():
        pytest.fail(f"{file.name} is missing; run python docs/measure.py {section}", pytrace=False)
    return {key: record["result"] for key, record in json.loads(file.read_bytes()).items()}


def figures(robot, bench, field):
    """Return what a benchmark stored of a robot, under `field` or the standard conditions."""
    if field:
        return stored("headlines")[f"{robot} {bench}"]["robots"][robot]
    section = stored({"push": "pushes"}.get(bench, bench))
    return section["ladder" if bench == "speed" else robot]["robots"][robot]


def weakest_push(robot, standing, direction=None, field=False):
    """Return the stored case with the least limit, of one direction or of all."""
    pushes = figures(robot, "push", field)["pushes"]
    alike = [push for push in pushes if (push["phase"] is None) == standing]
    chosen = [push for push in alike if direction in (None, push["direction"])]
    return min(chosen, key=lambda push: push["limit"])
