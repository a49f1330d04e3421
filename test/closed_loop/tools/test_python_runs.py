"""`surefoot.simulate`, `surefoot.read_log`, and a log's tables."""

import csv
import runpy
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from ctypes.util import find_library
from pathlib import Path

import numpy as np
import pytest
from mcap.reader import make_reader
from mcap_ros2.decoder import DecoderFactory
from PIL import Image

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
    with Path(walk.summary["log"]).open("rb") as file:
        reader = make_reader(file, decoder_factories=[DecoderFactory()])
        states = [it.decoded_message for it in reader.iter_decoded_messages(["/state"])]
    assert log["state"]["time"] == pytest.approx(np.arange(len(states)) / 100)
    for field in ("dcm", "configuration", "foot_forces"):
        np.testing.assert_array_equal(log["state"][field], [getattr(s, field) for s in states])
    assert log["joint_command"]["torque"].shape == (
        len(log["sensors"]["time"]),
        len(log.joint_names),
    )
    assert (log["events"]["time"].tolist(), log["events"]["kind"].tolist()) == ([0.5], ["push"])
    assert (log["state"]["contact"].dtype, log["gait_status"]["step_count"].dtype) == (bool, int)
    assert list(surefoot.read_log(Path(walk.summary["log"]).parent, ["state"])) == ["state"]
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


def test_each_run_into_one_folder_keeps_its_own_log(capsys, tmp_path):
    runs = [surefoot.simulate(duration=duration, out=tmp_path) for duration in (0.1, 0.2)]
    assert [len(run.log["state"]["time"]) for run in runs] == [10, 20]
    assert runs[0].log["events"]["time"].shape == (0,)
    assert run(capsys, "export", tmp_path, "-o", tmp_path / "e.csv", "--topics", "events")[0] == 0
    assert (tmp_path / "e.csv").read_text() == "time,kind,text\n"
    assert run(capsys, "export", tmp_path, "-o", tmp_path / "a.xlsx")[0] == 2


@pytest.mark.slow
@pytest.mark.skipif(not find_library("OSMesa"), reason="needs an OpenGL with no screen")
def test_it_films_with_no_screen_at_the_size_and_angle_that_are_asked(capsys, tmp_path):
    walk = surefoot.simulate(duration=0.1, out=tmp_path, video=tmp_path / "a.gif")
    assert Image.open(walk.summary["video"]).size == (320, 280)
    widths = []
    for around in (0, 90):
        flags = "--video", tmp_path / "b.gif", "--size", 120, 90, "--angle", around, 0
        command = sys.executable, "-m", "surefoot", "view", walk.summary["log"], *flags
        subprocess.run(list(map(str, command)), check=True)
        red, _, blue = np.moveaxis(
            np.array(Image.open(tmp_path / "b.gif").convert("RGB"), int), 2, 0
        )
        assert red.shape == (90, 120)
        widths.append((red >= blue - 10)[:40].any(axis=0).sum())  # sky and floor are blue
    assert widths[0] > 1.3 * widths[1] > 0  # shoulders, and then a profile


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
        ({"velocity": (1, 0)}, "velocity: should be .vx"),
        ({"push": 3}, "push: should be"),
        ({"video": "a.avi"}, "no format"),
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
