"""`surefoot.simulate`, `surefoot.read_log`, and a log's tables."""

import csv
import runpy
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from mcap_ros2.reader import read_ros2_messages

import surefoot
from command import run
from makers_models import makers_spec, written
from surefoot.plugins import BalanceLaw, Parameter
from trial import ROOT

TIMED = "real_time_factor", "tick_us_median", "tick_us_p99"
together = pytest.mark.xdist_group("python runs")


@pytest.fixture(scope="module")
def walk(tmp_path_factory):
    flags = {"velocity": np.array([0.3, 0, 0]), "push": (0.5, -0.2, 0), "seed": np.int64(3)}
    return surefoot.simulate(**flags, duration=1.5, out=tmp_path_factory.mktemp("run"))


@together
def test_its_summary_is_that_of_the_command(walk, capsys, tmp_path):
    flags = "--velocity", 0.3, 0, 0, "--push", 0.5, -0.2, 0, "--seed", 3, "--duration", 1.5
    _, printed, _ = run(capsys, "walk", *flags, "--out", tmp_path)
    differing = {key for key in printed | walk.summary if printed[key] != walk.summary[key]}
    assert differing == {*TIMED, "log", "report"}


@together
def test_the_arrays_are_what_another_reader_finds(walk):
    log = surefoot.read_log(walk.summary["log"])
    states = [it.ros_msg for it in read_ros2_messages(walk.summary["log"], ["/state"])]
    assert log["state"]["time"] == pytest.approx(np.arange(len(states)) / 100)
    for field in ("dcm", "configuration", "foot_forces"):
        np.testing.assert_array_equal(log["state"][field], [getattr(s, field) for s in states])
    assert log["joint_command"]["torque"].shape == (
        len(log["sensors"]["time"]),
        len(log.joint_names),
    )
    assert (log["events"]["time"].tolist(), log["events"]["kind"].tolist()) == ([0.5], ["push"])
    assert list(surefoot.read_log(walk.summary["log"], ["state"])) == ["state"]
    with pytest.raises(KeyError, match='did you mean "state"'):
        log["stat"]


@together
def test_the_tables_name_their_columns_and_hold_no_formula(walk, capsys, tmp_path):
    assert run(capsys, "export", walk.summary["log"], "-o", tmp_path / "all")[0] == 0
    assert run(capsys, "export", walk.summary["log"], "-o", tmp_path / "one.csv")[0] == 0
    text, log = (tmp_path / "all/state.csv").read_text(), walk.log
    assert text == (tmp_path / "one.csv").read_text()
    last, knee = [*csv.DictReader(text.splitlines())][-1], log.joint_names.index("l_knee")
    assert float(last["configuration.l_knee"]) == log["state"]["configuration"][-1, 7 + knee]
    assert float(last["dcm.y"]) == log["state"]["dcm"][-1, 1]
    assert float(last["feet.right.y"]) == log["state"]["feet"][-1, 1, 1] < 0
    (push,) = csv.DictReader((tmp_path / "all/events.csv").read_text().splitlines())
    assert push["text"].startswith("'-0.2")


@pytest.mark.parametrize("name", ["1", "1-terrain", "1-walk", "2"])
def test_a_stored_log_gives_its_arrays(name):
    log = surefoot.read_log(ROOT / f"test/formats/log-{name}.mcap")
    assert {"sensors", "state", "joint_command", "ground_truth", "gait_status"} <= log.keys()
    assert log["state"]["com"][0] == pytest.approx(log["ground_truth"]["com"][0, :2], abs=0.005)


class Leaning(BalanceLaw):
    offset = Parameter(0, "m", (-0.1, 0.1), "Of the capture point, ahead.")

    def zmp(self, state, reference, support):
        return state.dcm + 2 * (state.dcm - reference.dcm - self.offset)


def test_with_no_out_it_leaves_no_file_and_takes_a_class_in_any_thread(
    robot, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    settings = {"balance.law": Leaning, "balance.leaning.offset": np.float32(0.02)}
    with ThreadPoolExecutor() as pool:
        job = pool.submit(surefoot.simulate, robot, velocity=(0, 0, 0), duration=2, set=settings)
    assert (list(tmp_path.iterdir()), job.result().summary["log"]) == ([], None)
    assert job.result().log["state"]["dcm"][-1, 0] == pytest.approx(0.02, abs=0.005)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"velocity": (1, 0)}, "velocity"),
        ({"velocity": (1, 0, 0), "goal": (1, 0, 0)}, "exactly one of velocity, goal"),
        ({"push": (1, 2)}, "push: should be"),
        ({"set": ["a=b"]}, "set: should be a dictionary"),
        ({"set": {"gait.steptime": 1}}, 'did you mean "gait.step_time"'),
        ({"robot": "g2"}, 'no robot "g2"'),
    ],
)
def test_bad_input_is_an_input_error(flags, message):
    with pytest.raises(surefoot.InputError, match=message):
        surefoot.simulate(**flags)


def test_a_robot_walks_from_an_mjcf_alone_and_in_it(robot, tmp_path):
    file = written(makers_spec(robot), tmp_path)
    summary = surefoot.simulate(file, model=file, velocity=(0.4, 0, 0), duration=5).summary
    assert summary["mean_velocity"] == pytest.approx((0.4, 0, 0), abs=0.03)


@pytest.mark.slow
def test_the_example_sweeps_a_gain(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = runpy.run_path(str(ROOT / "examples/sweep.py"))["axes"].lines
    late = [abs(line.get_ydata()[120:]).mean() for line in lines]
    assert late == sorted(late, reverse=True)
    assert (tmp_path / "sweep.png").exists()
