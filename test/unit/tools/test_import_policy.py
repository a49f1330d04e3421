"""Policies from elsewhere: their YAML, what their networks get to see, and what is refused."""

import numpy as np
import pytest

import surefoot
from command import run
from policy_cases import deployment, linear
from surefoot.control.policy.imported import ImportedPolicy
from surefoot.control.policy.network import Network
from surefoot.plugins import Observation, Policy
from trial import ROOT, load

N = len(load("reference").joint_names)
IDS = np.random.default_rng(1).permutation(N).tolist()
TERMS = {
    "base_ang_vel": {"scale": [0.2, 0.2, 0.5], "clip": [-1, np.inf], "history_length": 3},
    "velocity_commands": {"params": {"command_name": "base_velocity"}, "history_length": 3},
    "joint_pos_rel": {"clip": None, "scale": None, "history_length": 3},
    "last_action": {"history_length": 3},
}
SIZE = 3 * (6 + 2 * N)
WEIGHTS = np.random.default_rng(2).normal(0, 0.05, (SIZE, N))


@pytest.fixture
def joints(robot):
    motors = [name for name in robot.urdf.file_order if name in robot.joint_names]
    return [motors[motor] for motor in IDS]


@pytest.fixture
def rest(robot, joints):
    return [robot.crouch.joints[robot.joint_names.index(name)].item() for name in joints]


@pytest.fixture
def imported(capsys, tmp_path, rest):
    """Return the status and the error. `edit` changes the text of the YAML."""

    def attempt(terms=TERMS, edit=lambda text: text, flags=("--no-trial",), **network):
        action = {"scale": 0.25, "offset": rest, "joint_ids": "SLICE"}
        gains = np.arange(N) + 10, 2
        file = deployment(tmp_path / "deploy.yaml", IDS, rest, terms, action, gains)
        tag = "!!python/object/apply:builtins.slice [null, null, null]"
        file.write_text(edit(file.read_text().replace("SLICE", tag)))
        onnx = linear(tmp_path / "policy.onnx", WEIGHTS, **network)
        arguments = onnx, "--deploy", file, "--robot", "reference", "-o", tmp_path / "mine.onnx"
        status, _, errors = run(capsys, "import-policy", *arguments, *flags)
        assert (tmp_path / "mine.onnx").exists() == (status == 0)
        return status, errors

    return attempt


def observation(rng, count):
    vectors = dict.fromkeys(("gravity", "angular_velocity", "linear_velocity", "command"), 3)
    sizes = vectors | {"joint_positions": count, "joint_velocities": count}
    return Observation(time=0, **{name: rng.normal(0, 1.5, size) for name, size in sizes.items()})


@pytest.mark.parametrize("by_turn", [False, True])
def test_the_network_sees_what_its_own_deployment_gives_it(
    imported, tmp_path, robot, joints, rest, by_turn
):
    terms = {"obs": {"use_gym_history": True} | TERMS} if by_turn else TERMS
    assert imported(terms, save_as_external_data=True, location="policy.onnx.data") == (0, "")
    (tmp_path / "policy.onnx.data").unlink()
    policy = ImportedPolicy(robot, 0.002, Network.load(str(tmp_path / "mine.onnx")))
    assert (list(policy.joints), list(policy.stiffness)) == (joints, [10 + i for i in IDS])
    assert (policy.rate, policy.lowest, policy.highest) == (50, (-0.5, -0.3, -1), (0.6, 0.3, 1))
    policy.reset()
    rng, turns, action = np.random.default_rng(0), [], np.zeros(N)
    for _ in range(5):
        seen = observation(rng, N)
        spin = np.maximum(seen.angular_velocity, -1) * (0.2, 0.2, 0.5)
        turns.append([spin, seen.command, seen.joint_positions - rest, action])
        last = ([turns[0]] * 2 + turns)[-3:]
        parts = last if by_turn else zip(*last, strict=True)
        action = np.concatenate([values for part in parts for values in part]) @ WEIGHTS
        assert policy.act(seen) == pytest.approx(rest + 0.25 * action, abs=1e-5)


def test_a_stored_imported_policy_acts_as_it_did(robot):
    policy = ImportedPolicy(robot, 0.002, Network.load(str(ROOT / "test/formats/imported-1.onnx")))
    policy.reset()
    targets = policy.act(observation(np.random.default_rng(0), N))
    assert targets[:3] == pytest.approx((0.134138, -0.00403, 0.096403), abs=1e-5)


def test_a_python_tag_is_never_executed(imported, tmp_path):
    call = f"note: !!python/object/apply:os.mkdir ['{tmp_path / 'made'}']\n"
    assert imported(edit=lambda text: text + call + "f: !!python/name:os.system ''\n") == (0, "")
    assert not (tmp_path / "made").exists()


def replacing(old, new):
    return {"edit": lambda text: text.replace(old, new, 1)}


@pytest.mark.parametrize(
    ("how", "message"),
    [
        ({"terms": TERMS | {"height_scan": {}}}, 'cannot supply "height_scan"'),
        ({"terms": TERMS | {"gait_phase": {}}}, "gait_phase: params: should have a period"),
        ({"terms": TERMS | {"projected_gravity": {}}}, f"takes {SIZE} values, but its YAML gives"),
        ({"terms": {"base_ang_vel": {"scale": [1, 1]}}}, "scale: should have 3 values, not 2"),
        ({"terms": {"a": TERMS, "b": TERMS}}, "has the groups a and b"),
        ({"terms": {"last_action": {"history_length": 10**9}}}, "history_length: should be less"),
        ({"inputs": ("obs", "h_in")}, "should have one input, but has obs and h_in"),
        (replacing("JointPosition", "JointEffort"), 'no action "JointEffortAction"'),
        (replacing("joint_ids_map:\n", "joint_ids_map:\n- 77\n"), "motors up to 77"),
        (replacing("joint_ids_map:\n", "joint_ids_map:\n- 0\n"), "has a motor twice"),
        (replacing("offset", "ofset"), 'no key "ofset"; did you mean "offset"'),
        (replacing("base_velocity:", "motion:"), "no policy to walk by"),
        (replacing("step_dt", "step"), "step_dt: Field required"),
        ({"flags": ("--motors", *["tail"] * N)}, 'no joint "tail"'),
        ({"flags": ("--motors", *load("reference").joint_names[::-1])}, "beyond the limits of"),
    ],
)
def test_what_cannot_be_run_is_refused_by_name(imported, how, message):
    status, errors = imported(**how)
    assert (status, errors.count("\n")) == (2, 1)
    assert message in errors


def test_one_that_falls_in_its_trial_is_not_written(imported):
    status, errors = imported(flags=())
    assert (status, "--motors" in errors) == (1, True)


def test_an_imported_file_is_for_its_robot_and_must_be_whole(imported, tmp_path, robot):
    imported()
    with pytest.raises(surefoot.InputError, match="is a policy for reference, and g1 lacks"):
        surefoot.Controller(load("g1"), policy=(file := tmp_path / "mine.onnx"))
    file.write_bytes(file.read_bytes().replace(b'"rate":50.0', b'"rate":60.0'))
    with pytest.raises(surefoot.InputError, match="its checksum does not match"):
        surefoot.Controller(robot, policy=file)
    with pytest.raises(surefoot.InputError, match="needs `surefoot import-policy`"):
        surefoot.Controller(robot, policy=tmp_path / "policy.onnx")


@pytest.mark.parametrize(
    ("attributes", "message"),
    [
        ({"joints": ("l_nee",)}, 'joints: no joint "l_nee"; did you mean "l_knee"'),
        ({"joints": ("l_knee", "l_knee")}, '"l_knee" is given twice'),
        ({"joints": ("l_knee",)}, rf"act should return 1 numbers, not \({N},\)"),
        ({"stiffness": 0}, f"stiffness should be 1 or {N} numbers above 0"),
        ({"damping": [1, 2]}, "damping should be 1 or"),
        ({"joints": np.array(["l_knee"] * 2)}, "is given twice"),
        ({"act": lambda *_: [np.nan] * N}, "not finite, even in the stance"),
        ({"rate": 600}, "rate should be from 10 to 500"),
        ({"highest": (1, 1)}, "lowest and highest should be 3 numbers"),
    ],
)
def test_a_class_with_a_mistake_is_refused_before_any_tick(robot, attributes, message):
    sound = {"stiffness": 100, "damping": 2, "act": lambda self, _: self.robot.stance}
    with pytest.raises(surefoot.InputError, match=f"^Mine: .*{message}"):
        surefoot.Controller(robot, policy=type("Mine", (Policy,), sound | attributes))
