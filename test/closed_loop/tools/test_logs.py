"""`compare`, `identify`, `report` and `replay`, with a simulator standing in for the robot."""

import io
import json
from contextlib import closing, redirect_stdout
from dataclasses import replace
from operator import attrgetter
from pathlib import Path

import numpy as np
import pytest
from mcap.reader import make_reader

from surefoot import Robot, simulate
from surefoot.cli import main
from surefoot.core.signals import GroundTruth, RobotEnergy
from surefoot.io.definitions import typestore
from surefoot.io.log.reader import read_recording
from surefoot.io.log.stream import LogStream
from surefoot.io.log.writer import LogWriter
from surefoot.io.topics import TOPICS
from surefoot.tools.analysis.identify.samples import read_stretch
from surefoot.tools.runs.scenario import read_scenario

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("logs")]
REAL = {
    "delay": 4,
    "payload": 0.12,
    "hip_sag": 0.015,
    "joint_friction": 0.01,
    "joint_damping": 0.02,
}


def run(*arguments, status=0):
    with redirect_stdout(output := io.StringIO()):
        assert main([*map(str, arguments), "--json"]) == status
    return status or json.loads(output.getvalue())


def walk(folder, *flags):
    return run("walk", "--velocity", 0.4, 0, 0, "--duration", 6, "--out", folder, *flags)["log"]


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    folder = tmp_path_factory.mktemp("real")
    walk(folder, "--seed", 3, *(f"--set=sim.{key}={value}" for key, value in REAL.items()))
    return folder / "log.mcap"


@pytest.fixture(scope="module")
def recorded(real):
    """As a robot's recorder leaves it: with no truth, scenario or tick times."""
    stream, path = LogStream(real), real.with_name("recorded.mcap")
    topics = [topic for kind, topic in TOPICS.items() if kind not in (GroundTruth, RobotEnergy)]
    with closing(LogWriter(path, stream.header.model_copy(update={"scenario": None}))) as log:
        for topic, logged, data in stream.messages(topics):
            signal = stream.decode(topic, data)
            if hasattr(signal, "origin"):
                signal = replace(
                    signal, origin=replace(signal.origin, time=signal.origin.time + 1.8e9)
                )
            else:
                signal = replace(signal, time=signal.time + 1.8e9)
            log.write(signal, logged / 1e9 + 1.8e9)
    return path


def test_the_columns_are_what_the_libraries_read(real):
    with real.open("rb") as file:
        found = list(make_reader(file).iter_messages(["/gait_status", "/sensors"]))
    fields = {
        "gait_status": ("step.side", "dcm_error", "settled"),
        "sensors": ("joint_velocities",),
    }
    log = read_recording(real, fields)
    for topic, names in fields.items():
        messages = [
            typestore().deserialize_cdr(m.data, s.name)
            for s, c, m in found
            if c.topic == f"/{topic}"
        ]
        for name in names:
            expected = list(map(attrgetter(name), messages))
            assert np.array_equal(log.topics[topic][name], expected)


def test_a_robot_is_identified_and_its_twin_walks_like_it(real, recorded, tmp_path):
    fit = run("identify", recorded, "--out", tmp_path)
    assert {key: fit["found"][key] for key in REAL} == pytest.approx(REAL, rel=0.25)
    assert fit["found"]["payload"] == pytest.approx(0.12, rel=0.1)
    assert fit["settings"]["sim.delay"] == fit["settings"]["plant.delay"] == 4
    before = run("compare", walk(tmp_path / "sim"), real, "--out", tmp_path)
    twin = run(
        "compare", walk(tmp_path / "twin", "--scenario", fit["scenario"]), real, "--out", tmp_path
    )
    assert twin["timing_error"] < before["timing_error"] / 2
    gap = before["figures"]["leg_clearance"]
    assert gap["sim"] - gap["real"] == pytest.approx(0.015, abs=0.005)
    assert {"plant.hip_sag", "sim.payload"} <= {each["setting"] for each in before["advice"]}
    assert not twin["advice"]
    assert read_scenario(Path(fit["scenario"])).orders[-1].velocity == (0.4, 0, 0)
    assert Robot.load(fit["robot_file"]).settings["plant.hip_sag"] == fit["found"]["hip_sag"]


def test_estimated_forces_give_nearly_the_true_events(real, recorded):
    for true, estimated in zip(
        *(run("events", log)["feet"] for log in (real, recorded)), strict=True
    ):
        assert len(true["strikes"]) > 4
        assert np.subtract(estimated["offs"][1:], 1.8e9) == pytest.approx(
            true["offs"][1:], abs=0.02
        )


def test_a_replay_repeats_every_command_unless_a_setting_changes(real, recorded, tmp_path):
    same = run("replay", real)
    assert (same["orders"], same["compared"], same["max_error"]) == ("scenario", 3000, 0)
    followed = run("replay", recorded, "-o", tmp_path / "again.mcap")
    assert followed["orders"] == "patterns"
    assert (
        followed["rms_error"] < 0.5 < run("replay", real, "--set", "balance.law=pid")["rms_error"]
    )
    assert read_recording(tmp_path / "again.mcap").topics["state"]["com"][-1, 0] > 2


@pytest.mark.parametrize("tail", [b"", bytes(5000)], ids=["cut", "zeros"])
def test_a_robots_log_is_reported_however_it_ends(recorded, tmp_path, tail):
    content = recorded.read_bytes()
    (path := tmp_path / "cut.mcap").write_bytes(content[: len(content) // 2] + tail)
    summary = run("report", path)
    assert summary["duration"] == pytest.approx(3, abs=0.3)
    assert (summary["steps"], summary["fell"], summary["tick_us_median"]) == (
        pytest.approx(5, abs=1),
        False,
        None,
    )
    assert "as estimated" in (tmp_path / "cut.html").read_text()


@pytest.mark.parametrize("command", ["report", "identify", "replay"])
@pytest.mark.parametrize("size", [0, 20, 2000])
def test_a_log_that_ends_at_its_start_is_refused(real, tmp_path, capsys, command, size):
    (path := tmp_path / "cut.mcap").write_bytes(real.read_bytes()[:size])
    run(command, path, status=2)
    assert capsys.readouterr().err.count("\n") == 1


def test_the_twin_of_a_scripted_run_walks_as_the_script_had_it_before_a_fall(tmp_path):
    def script(robot):
        robot.walk(0.3, 0, 0)
        yield 6
        robot.emergency_stop()
        yield 4

    simulate(script=script, out=tmp_path)
    assert read_stretch(tmp_path / "log.mcap").need("sensors")["time"][-1] < 6
    twin = read_scenario(Path(run("identify", tmp_path / "log.mcap")["scenario"]))
    assert twin.orders[-1].velocity == (0.3, 0, 0)


def test_a_log_with_no_steps_says_so(real, tmp_path, capsys):
    log = run("walk", "--velocity", 0, 0, 0, "--duration", 0.5, "--out", tmp_path)["log"]
    for arguments in (["identify", log], ["compare", real, log]):
        run(*arguments, status=2)
        assert "has no steps" in capsys.readouterr().err
