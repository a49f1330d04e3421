"""`surefoot walk` in one process: its summary, log, report, video and exit status."""

import base64
import ctypes.util
import gc
import json
import os
import re
import signal
import subprocess
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import imageio.v2 as imageio
import numpy as np
import pytest
from mcap.reader import make_reader
from mcap_ros2.decoder import DecoderFactory
from numba.extending import is_jitted

from command import finish, started, wait_until_walking, walk
from surefoot import Robot
from surefoot.io.log.reader import read_recording
from surefoot.robot.config import Config
from surefoot.tools.runs.report import facts
from trial import REFERENCE_URDF, ROOT, Trial, load


def messages(out, *topics):
    """Read a log with a library that knows nothing of Surefoot."""
    with (out / "log.mcap").open("rb") as file:
        reader = make_reader(file, decoder_factories=[DecoderFactory()], validate_crcs=True)
        assert reader.get_header().profile == "ros2"
        found = reader.iter_decoded_messages(topics or None)
        return [(channel.topic, message) for _, channel, _, message in found]


@pytest.fixture(scope="module")
def stroll(tmp_path_factory):
    out = tmp_path_factory.mktemp("stroll")
    robot = out / "<b>mine.urdf"
    robot.write_bytes(REFERENCE_URDF.read_bytes())
    return out, *walk(out, "--robot", robot, "--velocity", 0.3, 0, 0.2, "--duration", 6)


def test_the_summary_tells_the_walk(stroll):
    out, status, summary, _ = stroll
    assert (status, summary["fell"], summary["arrived"], summary["duration"]) == (0, False, None, 6)
    assert summary["commanded_velocity"] == [0.3, 0, 0.2]
    assert summary["mean_velocity"] == pytest.approx((0.3, 0, 0.2), abs=0.015)
    assert summary["steps"] == 11  # landings at 0.97 s and then every 0.46 s
    assert 0 < summary["tick_us_median"] < summary["tick_us_p99"]

    truths = [truth for _, truth in messages(out, "/ground_truth")]
    assert summary["final_pose"] == pytest.approx(
        np.reshape(truths[-1].feet, (2, 6))[:, :4].mean(0)
    )
    joints = [(s.joint_torques, s.joint_velocities) for _, s in messages(out, "/sensors")]
    work = 0.002 * abs(np.prod(joints, axis=1)).sum()
    distance = np.linalg.norm(np.diff([t.com[:2] for t in truths[::92]], axis=0), axis=1).sum()
    distance += np.linalg.norm(np.subtract(truths[-1].com, truths[::92][-1].com))
    assert summary["cost_of_transport"] == pytest.approx(work / (758 * distance), rel=0.1)


def test_the_summary_shows_no_negative_zero():
    summary = json.loads((ROOT / "test/formats/summary-1.json").read_text())
    words = " ".join(facts(summary | {"stalls": 0, "commanded_velocity": None}).values())
    assert "residual 0.00 J" in words
    assert "-0.00" not in words


def test_other_tools_read_every_topic_of_the_log(stroll, robot):
    found = messages(stroll[0])
    counts = Counter(topic for topic, _ in found)
    assert (counts["/sensors"], counts["/joint_command"], counts["/state"]) == (3000, 3000, 600)
    assert counts["/pattern"] == counts["/footstep_plan"] > 11
    assert tuple(dict(found)["/joint_states"].name) == robot.joint_names


def test_the_report_stands_alone_and_shows_names_as_text(stroll):
    page = (stroll[0] / "report.html").read_text()
    assert "&lt;b&gt;mine stayed upright" in page
    assert "<b>" not in page
    sources = re.findall(r'(?:src|href)="([^"]*)"', page)
    assert len(sources) == 9
    for source in sources:
        assert b"<svg" in base64.b64decode(source.removeprefix("data:image/svg+xml;base64,"))


@pytest.mark.slow
def test_a_fall_leaves_a_whole_log_and_a_report(tmp_path):
    status, summary, _ = walk(tmp_path, "--push", 0.2, 4, 0)
    assert (status, summary["fell"]) == (1, True)
    assert messages(tmp_path, "/ground_truth")[-1][1].fallen
    assert "reference fell" in (tmp_path / "report.html").read_text()


@pytest.mark.slow
def test_a_goal_out_of_time_is_a_failure_and_the_earlier_log_is_kept(tmp_path):
    (tmp_path / "log.mcap").write_text("earlier")
    status, summary, _ = walk(tmp_path, "--goal", 5, 0, 0, "--duration", 0.2)
    assert (status, summary["fell"], summary["arrived"]) == (1, False, False)
    assert (tmp_path / "previous.mcap").read_text() == "earlier"


@pytest.mark.slow
def test_a_stored_scenario_plays_and_flags_override_it(tmp_path):
    scenario = ROOT / "test/formats/scenario-1.yaml"
    status, summary, errors = walk(tmp_path, "--scenario", scenario, "--seed", 4)
    assert (status, summary["robot"], summary["arrived"]) == (0, "robot-1", True)
    assert summary["final_pose"] == pytest.approx((0.2, 0, 0, 0), abs=0.05)
    top = Config.for_robot(Robot.load(ROOT / "test/formats/robot-1.yaml")).planner.max_forward
    assert f"clamped to ({top:.3g}, 0, 0)" in errors
    assert read_recording(tmp_path / "log.mcap").header.scenario["seed"] == 4


@pytest.mark.parametrize("ending", [signal.SIGHUP, signal.SIGKILL], ids=lambda ending: ending.name)
def test_a_run_that_is_cut_short_keeps_its_log(tmp_path, ending):
    with started(tmp_path, "--duration", 1000) as process:
        wait_until_walking(tmp_path)
        process.send_signal(ending)
        status, _, _ = finish(process)
    recording = read_recording(tmp_path / "log.mcap")
    assert recording.motion["time"][-1] > 0.2
    in_good_order = ending == signal.SIGHUP
    assert status == (130 if in_good_order else -9)
    assert (recording.outcome is not None) == (tmp_path / "report.html").exists() == in_good_order


@pytest.mark.skipif(not ctypes.util.find_library("OSMesa"), reason="needs libosmesa6")
@pytest.mark.parametrize("name", ["walk.mp4", "walk.gif"])
@pytest.mark.first_case
@pytest.mark.slow
def test_a_video_shows_the_robot_moving(tmp_path, name):
    out = tmp_path / "new"
    assert walk(out, "--duration", 0.9, "--video", out / name)[0] == 0
    frames = np.array(imageio.mimread(out / name), dtype=int)[..., :3]
    assert len(frames) == {"walk.mp4": 23, "walk.gif": 12}[name]
    orange = frames[0, ..., 0] > frames[0, ..., 2] + 80
    assert 0.001 < orange.mean() < 0.1
    assert abs(frames[-1] - frames[0]).mean() > 0.5


def test_walking_in_one_process_imports_no_extra(tmp_path):
    extras = ["rclpy", "surefoot_msgs", "quadprog", "imageio"]
    program = (
        f"import sys; sys.modules.update(dict.fromkeys({extras}));"
        "from surefoot.cli import main; sys.exit(main(['walk', '--duration', '0.1']))"
    )
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
    assert len(list(tmp_path.glob("runs/*/report.html"))) == 1


def test_the_kernels_also_run_uncompiled():
    script = (
        "import surefoot, surefoot.plugins\n"
        "controller = surefoot.Controller(robot := surefoot.Robot.load('reference'))\n"
        "sim = surefoot.plugins.make_plant(robot, controller.period)\n"
        "for _ in range(3):\n"
        "    print(controller.tick(sim.sense()).torque[robot.legs[0].knees[0]])\n"
        "    sim.step(controller.period)"
    )
    command = [sys.executable, "-c", script]
    compiled, plain = (
        np.fromstring(subprocess.check_output(command, env=os.environ | jit), sep=" ")
        for jit in ({}, {"NUMBA_DISABLE_JIT": "1"})
    )
    assert len(plain) == 3
    assert plain == pytest.approx(compiled, rel=1e-6)


def kernels_loaded_during_a_walk():
    def loaded():
        kernels = (each for each in gc.get_objects() if is_jitted(each))
        return {(each.__name__, str(types)) for each in kernels for types in each.signatures}

    trial = Trial(load("reference"))
    trial.controller.tick(trial.sim.sense())
    before = loaded()
    assert before
    trial.controller.walk(0.6, 0, 0.2)
    trial.run(1.5)
    trial.sim.push(0.3, -0.6)
    trial.run(1)
    return loaded() - before


def test_no_kernel_is_loaded_after_the_first_sample():
    """On the wall clock, the wait would trip the watchdog."""
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
        assert not fresh.submit(kernels_loaded_during_a_walk).result()


@pytest.mark.slow
def test_a_setting_of_another_scene_is_pointed_out(tmp_path):
    status, _, errors = walk(tmp_path, "--set", "scene.rise=0.1", "--duration", 0.1)
    assert status == 0
    assert "scene.rise has no effect without --scene stairs" in errors
