"""A short real training. It needs the `train` extra: `make test-training`."""

import json
import shutil
import signal
import subprocess
import sys

import numpy as np
import psutil
import pytest

from command import run, wait_for
from learning_cases import episode
from policy_cases import trained as checked
from surefoot.gym import WalkEnv
from surefoot.tools.learning.config import RATE, TrainingConfig
from surefoot.tools.learning.curriculum import Difficulty
from surefoot.tools.learning.dagger_labels import Teacher
from surefoot.tools.learning.mirror import Mirror
from trial import ROOT

pytestmark = pytest.mark.training
# In far fewer steps, what PPO gains is lost in the scatter between two trainings.
SHORT = {"imitation.rounds": 2, "imitation.seconds": 30, "ppo.steps": 200_000}
SHORT |= {"ppo.environments": 8, "environment.randomize": False}


def progress_in(folder):
    with np.load(folder / "checkpoint.npz") as file:
        return json.loads(file["progress"].tobytes())


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """Kill a training within PPO, and resume it. Return folder, progress before, and summary."""
    folder = tmp_path_factory.mktemp("training")
    command = [sys.executable, "-m", "surefoot", "train", "--json", "--jobs=2"]
    settings = [f"--set={key}={value}" for key, value in SHORT.items()]
    with psutil.Popen([*command, "--out", folder, *settings, "--set=ppo.saving_period=3"]) as first:
        try:
            wait_for(lambda: (folder / "policy.onnx").exists())
            wait_for(lambda: progress_in(folder)["updates"])
            workers = first.children()
        finally:
            first.kill()
    assert first.returncode == -signal.SIGKILL
    wait_for(lambda: not any(w.is_running() and w.status() != "zombie" for w in workers))
    before = progress_in(folder)
    result = subprocess.run([*command, "--resume", folder], capture_output=True, check=True)
    return folder, before, json.loads(result.stdout)


def test_a_killed_training_goes_on_where_it_was(trained):
    folder, before, summary = trained
    after = progress_in(folder)
    assert after["rounds"] == before["rounds"]
    assert after["updates"][: len(before["updates"])] == before["updates"]
    assert set(np.diff([each["steps"] for each in after["updates"]])) == {8 * 128}
    assert before["updates"][-1]["steps"] < SHORT["ppo.steps"] <= summary["steps"]
    assert (folder / "curves.png").read_bytes().startswith(b"\x89PNG")


def test_a_finished_training_can_be_extended_and_ctrl_c_saves_it(trained, tmp_path):
    folder, steps = shutil.copytree(trained[0], tmp_path / "more"), trained[2]["steps"]
    flags = "--jobs=1", "--resume", folder, "--set=ppo.steps=1000000"
    command = [sys.executable, "-m", "surefoot", "train", *flags]

    def hear_ctrl_c():  # a shell's background job would have it ignored
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=hear_ctrl_c) as it:
        next(line for line in it.stderr if line.startswith("PPO"))
        it.send_signal(signal.SIGINT)
        errors = it.stderr.read()
    assert it.returncode == 130, errors
    assert progress_in(folder)["updates"][-1]["steps"] > steps


def test_the_imitation_foretells_its_teacher_on_a_new_walk(trained, robot):
    student = checked(str(trained[0] / "imitation.onnx"), robot)
    undisturbed = TrainingConfig.for_robot(robot, {"imitation.noise": 0})
    labels = Teacher(robot, undisturbed).teach(30, None, 0, seed=1)
    errors = np.array([student.act(seen) for seen in labels.observations]) - labels.actions
    assert abs(errors).mean() < 0.5 * abs(labels.actions - np.median(labels.actions, 0)).mean()


def seconds_up(file, robot, noise=0.0):
    """Return the mean length of an episode, with this much noise on each action."""
    env = WalkEnv(robot, config={"environment.randomize": False, "environment.episode": 9}, level=0)
    act, rng = checked(str(file), robot).act, np.random.default_rng(0)
    episodes = [
        episode(env, lambda seen: rng.normal(act(seen), noise), seed)[0] for seed in range(24)
    ]
    return np.mean([each["length"] for each in episodes]) / RATE


def test_the_noise_of_exploration_does_not_shake_the_imitation_over(trained, robot):
    assert seconds_up(trained[0] / "imitation.onnx", robot, noise=0.05) > 1


def test_ppo_keeps_the_robot_up_longer_than_the_imitation_does(trained, robot):
    before, after = (seconds_up(trained[0] / f"{it}.onnx", robot) for it in ("imitation", "policy"))
    assert after > 1.15 * before


def test_its_file_is_symmetric_and_holds_its_settings_but_no_paths(trained, robot):
    path = trained[0] / "policy.onnx"
    policy, imitation = (checked(str(p), robot) for p in (path, path.with_stem("imitation")))
    mirror = Mirror.of(robot, policy.interface)
    seen = np.random.default_rng(0).normal(0, 0.2, policy.interface.size)
    action, mirrored = (policy.act(np.float32(each)) for each in (seen, mirror.observation @ seen))
    np.testing.assert_allclose(mirror.action @ action, mirrored, atol=1e-5)
    assert abs(action - imitation.act(np.float32(seen))).max() > 1e-3
    assert policy.interface.training["settings"].items() >= SHORT.items()
    assert str(ROOT).encode() not in path.read_bytes()


def test_its_file_takes_no_faster_commands_than_its_level_has_asked_for(trained, robot):
    level = progress_in(trained[0])["updates"][-1]["level"]
    top = TrainingConfig.for_robot(robot).policy.max_forward
    taken = checked(str(trained[0] / "policy.onnx"), robot).interface.highest[0]
    assert taken == pytest.approx(Difficulty.at(level).speed * top)
    assert taken < top


def test_no_training_is_overwritten_changed_or_resumed_from_rubbish(trained, capsys, tmp_path):
    (tmp_path / "checkpoint.npz").write_bytes((trained[0] / "checkpoint.npz").read_bytes()[:999])
    (kept := tmp_path / "kept").mkdir()
    (kept / "policy.onnx").touch()
    (old := tmp_path / "old").mkdir()
    text = json.dumps(progress_in(trained[0]) | {"version": 1})
    np.savez(old / "checkpoint.npz", progress=np.frombuffer(text.encode(), np.uint8))
    for flags, message in [
        (("--out", kept), "already holds policy.onnx"),
        (("--resume", trained[0], "--set", "ppo.epochs=1"), "keeps its robot, seed and settings"),
        (("--out", trained[0]), "holds a training"),
        (("--resume", trained[0], "--seed", 1), "keeps its robot, seed and settings"),
        (("--resume", tmp_path), "damaged, or no checkpoint"),
        (("--resume", old), "only the release that began it"),
        (("--resume", tmp_path / "lost"), "holds no training"),
        (("--set", "reward.efort=1"), 'did you mean "reward.effort"'),
        (("--set", "environment.physics_step=0.003"), "should divide 0.02 s"),
    ]:
        status, _, errors = run(capsys, "train", *flags)
        assert (status, errors.count("\n"), message in errors) == (2, 1, True)
