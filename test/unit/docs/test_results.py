"""docs/results.md follows from the stored results, and the README's figures do too."""

import json
import subprocess
from importlib import import_module

import pytest

from claims import (
    SLOPE,
    SPEED,
    STAIRS,
    STANDING,
    STEPPING,
    cell,
    claim,
    figures,
    readme,
    stored,
    weakest_push,
)
from trial import ROBOTS, ROOT

DOCS = ROOT / "docs"
COUNTS = {"Twelve": 12, "Thirteen": 13, "Fourteen": 14, "Fifteen": 15, "Sixteen": 16}


@pytest.fixture
def measure(monkeypatch):
    monkeypatch.syspath_prepend(DOCS)
    return import_module("measure")


def test_the_page_is_what_the_stored_results_render(measure):
    text = import_module("benchmarks.page").render(DOCS)
    assert text == (DOCS / "results.md").read_text("utf-8"), "run python docs/measure.py"


def test_the_stored_results_are_of_the_commands_that_the_page_describes(measure):
    for file in DOCS.glob("results/*.json"):
        made = {key: record["command"] for key, record in json.loads(file.read_bytes()).items()}
        wanted = {key: f"surefoot {c} --json" for key, c in measure.SECTIONS[file.stem].items()}
        assert made == wanted, f"run python docs/measure.py {file.stem}"


@pytest.mark.parametrize("name", ROBOTS)
def test_the_readme_has_the_top_speed(name):
    walks = figures(name, "speed", field=True)["runs"]
    assert claim(SPEED, name) == round(max(walk["speed"] or 0 for walk in walks), 2)


@pytest.mark.parametrize("name", ROBOTS)
def test_the_readme_has_the_worst_pushes(name):
    assert claim(STEPPING, name) == weakest_push(name, standing=False, field=True)["limit"]
    assert claim(STANDING, name) == weakest_push(name, standing=True, field=True)["limit"]


@pytest.mark.parametrize("name", ROBOTS)
def test_the_readme_has_stairs_and_a_slope_with_their_crossings(name):
    obstacles = figures(name, "terrain", field=True)["obstacles"]
    for row, obstacle, scale, unit in (STAIRS, "stairs", 100, " cm"), (SLOPE, "slope", 1, "°"):
        size, runs = obstacles[obstacle]["size"], obstacles[obstacle]["runs"]
        crossed = sum(run["outcome"] == "arrived" for run in runs)
        assert cell(row, name) == f"{scale * size:g}{unit}: {crossed} of {len(runs)}"


@pytest.mark.parametrize("name", ROBOTS)
def test_the_readme_has_the_walks_under_random_commands(name):
    stayed, walks = map(int, readme(r"stay up in (\d+) of (\d+) walks"))
    result = stored("field")[name]["robots"][name]
    assert (stayed, walks) == (result["seeds"] - result["falls"], result["seeds"])


def test_the_readme_has_the_fleet():
    count, lightest, heaviest = readme(r"(\w+) real humanoids, from (\d+) to (\d+) kg")
    robots = [result["robots"][0] for result in stored("fleet").values()]
    masses = sorted(round(robot["mass"]) for robot in robots if robot["passed"])
    assert (COUNTS[count], int(lightest), int(heaviest)) == (len(masses), masses[0], masses[-1])


def test_the_readme_has_the_tick():
    """Within a tenth, since no two timings are equal."""
    tick, ratio = map(
        float, readme(r"A tick takes ([\d.]+) ms, .* ([\d.]+) times as long as PlaCo")
    )
    timings = stored("tick")["talos"]["robots"]["talos"]["timings"]
    medians = {name: timing["median_us"] for name, timing in timings.items()}
    assert medians["tick"] / 1000 == pytest.approx(tick, rel=0.1)
    assert medians["solve, double support"] / medians["PlaCo"] == pytest.approx(ratio, rel=0.1)


def test_the_readme_repeats_the_comparison_with_unitrees_policy():
    (table,) = readme(r"(^\| G1 in Unitree's model.*\n(?:\|.*\n)+)")
    assert table in (DOCS / "guides/policies.md").read_text("utf-8")


class Surefoot:
    """Stands in for the command. Call number `breaks_at` ends as `breaking` says."""

    def __init__(self):
        self.calls = []
        self.breaks_at = None
        self.breaking = KeyboardInterrupt
        self.summary = {"fell": False, "fault": None, "real_time_factor": 2.5}

    def __call__(self, words, **_):
        self.calls.append(words)
        if len(self.calls) == self.breaks_at:
            if self.breaking is KeyboardInterrupt:
                raise KeyboardInterrupt
            return subprocess.CompletedProcess(words, self.breaking, "")
        result = self.summary | {"tick_us_median": len(self.calls), "tick_us_p99": 9, "log": "a"}
        result["source"] = words[-2]
        figures = dict.fromkeys(("completed", "runs", "margin", "stalls", "longest_stall"), 1)
        result["robots"] = dict.fromkeys(ROBOTS, figures | {"loads": {}})
        return subprocess.CompletedProcess(words, int(result["fell"]), json.dumps(result))


@pytest.fixture
def surefoot(measure, monkeypatch):
    monkeypatch.setattr("benchmarks.measuring.subprocess.run", fake := Surefoot())
    monkeypatch.setattr("benchmarks.measuring.fingerprint", lambda: "first")
    return fake


@pytest.fixture
def docs(tmp_path):
    (tmp_path / "docs").mkdir()
    return tmp_path / "docs"


def call_numbers(docs):
    records = json.loads((docs / "results/realtime.json").read_bytes())
    return [record["result"]["tick_us_median"] for record in records.values()]


def test_with_no_section_it_only_writes_the_page(measure, surefoot, docs):
    assert measure.main([], docs) == 0
    assert not surefoot.calls
    assert (docs / "results.md").read_text("utf-8").count("not been measured yet") == 14


def test_a_fall_is_a_result_and_shows_on_the_page(measure, surefoot, docs):
    surefoot.summary |= {"fell": True, "real_time_factor": None}
    assert measure.main(["realtime"], docs) == 0
    assert "| `--ros`, in lockstep | – | 3 | 9 | fell |" in (docs / "results.md").read_text("utf-8")


@pytest.mark.parametrize(
    ("code", "numbers"), [("first", [7, 8, 10, 11, 12, 13]), ("new", [10, 11, 12, 13, 14, 15])]
)
def test_an_interrupted_measurement_goes_on_unless_the_code_changed(
    measure, surefoot, docs, monkeypatch, code, numbers
):
    measure.main(["realtime"], docs)
    surefoot.breaks_at = 9
    with pytest.raises(KeyboardInterrupt):
        measure.main(["realtime"], docs)
    assert call_numbers(docs) == [1, 2, 3, 4, 5, 6]
    monkeypatch.setattr("benchmarks.measuring.fingerprint", lambda: code)
    assert measure.main(["realtime"], docs) == 0
    assert call_numbers(docs) == numbers


def test_a_failed_command_costs_only_its_own_section(measure, surefoot, docs, capsys):
    surefoot.breaks_at = 1
    surefoot.breaking = 2
    assert measure.main(["tick", "realtime"], docs) == 1
    assert [file.name for file in docs.glob("results/*")] == ["realtime.json"]
    assert "tick stays as it was: surefoot bench tick" in capsys.readouterr().err


def test_no_local_path_is_stored(measure, surefoot, docs, tmp_path, monkeypatch):
    (urdf := tmp_path / "my clones/deep/repository/robot.urdf").parent.mkdir(parents=True)
    urdf.touch()
    monkeypatch.setitem(
        measure.SECTIONS, "fleet", {"a": "bench fleet $FLEET/repository/robot.urdf"}
    )
    measure.Session(docs, tmp_path / "my clones").measure("fleet")
    assert str(urdf) in surefoot.calls[0]
    (record,) = json.loads((docs / "results/fleet.json").read_bytes()).values()
    assert record["result"]["source"] == "$FLEET/repository/robot.urdf"
    assert "log" not in record["result"]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("realtime pushs", 'did you mean "pushes"'),
        ("all", "name their folder with --fleet"),
        ("realtime fleet --fleet nowhere", "nowhere: holds no agibot_x1_train/"),
    ],
)
def test_bad_input_is_refused_before_any_run(measure, surefoot, docs, capsys, arguments, expected):
    assert measure.main(arguments.split(), docs) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert expected in line
    assert not surefoot.calls
