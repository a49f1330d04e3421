"""Policies' files, and the shipped one in closed loop under the standard conditions."""

import numpy as np
import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import surefoot
from command import run
from policy_cases import SHIPPED, edited, trained
from surefoot.control.policy.network import CHECKSUM_KEY, Network
from surefoot.core.blending import blend
from surefoot.core.errors import InputError
from surefoot.core.signals import JointCommand
from trial import ROOT, load


@pytest.fixture(scope="module")
def g1():
    return load("g1")


def torque(command, q, v):
    spring, damper = command.stiffness, command.damping
    return command.torque + spring * (command.position - q) + damper * (command.velocity - v)


def test_the_shipped_policy_is_small_and_tells_how_it_was_made(g1):
    training = trained("G1", g1).interface.training
    assert SHIPPED.stat().st_size < 2e6
    assert training["steps"] >= training["settings"]["ppo.steps"]
    assert CHECKSUM_KEY in {each.key for each in onnx.load(SHIPPED).metadata_props}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"version": 2}, "version: should be 1"),
        ({"mass": 60}, r"differs from g1 in size or mass \(60 kg, not 33"),
        (
            {"observations": [["gravity", 48]]},
            "it observes gravity 48, but Surefoot gives gravity 3",
        ),
        ({"stance": [0.0] * 29}, "in the stance of left_hip_pitch_joint, left_knee_joint and 4"),
        ({"lowest": [0.5, 0, 0]}, "lowest.0: should be less than or equal to 0"),
        ({"driven": ["left_knee_joint"] * 12}, "each once"),
        ({"training": {"seed": 0}}, "its checksum does not match"),
        ({"stance": [0]}, "a value for each joint"),
        ({"stiffness": [-1] * 29}, "stiffness.0: should be greater than 0"),
        ({"driven": ["tail"] * 12}, "among the joints"),
    ],
)
def test_an_interface_that_does_not_fit_is_refused(g1, tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        surefoot.Controller(g1, policy=edited(tmp_path / "p.onnx", **changes))


def test_weights_in_a_second_file_are_refused_from_any_folder(g1, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    onnx.save(onnx.load(edited("whole.onnx")), "split.onnx", save_as_external_data=True)
    trained("whole.onnx", g1)
    with pytest.raises(InputError, match="with its weights inside"):
        trained("split.onnx", g1)


def test_a_network_of_another_size_is_refused(g1, tmp_path):
    interface = trained("g1", g1).interface
    fewer = [(name, size - (size == 12)) for name, size in interface.observations]
    file = edited(tmp_path / "p.onnx", driven=interface.driven[1:], observations=fewer)
    with pytest.raises(InputError, match="should turn 1 × 45 floats into 1 × 11"):
        trained(str(file), g1)


@given(share=st.floats(0, 1, exclude_max=True), bit=st.integers(0, 7), cut=st.booleans())
def test_any_damage_is_noticed(g1, share, bit, cut):
    content = bytearray(SHIPPED.read_bytes())
    content[place := int(share * len(content))] ^= 1 << bit
    with pytest.raises(InputError, match=r"^p\.onnx: .*$"):
        trained(Network(bytes(content[:place] if cut else content), "p.onnx"), g1)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--policy", "g1"), "is a policy for g1, which differs from reference in its joints"),
        (("--policy", "g2"), 'no policy "g2"'),
        (("--policy", "lost.onnx"), "lost.onnx: No such file"),
        (("--policy", ROOT / "README.md"), "damaged, or no ONNX file"),
        (("--policy", "g1", "--set", "terrain.use_map=true"), "a policy walks blind"),
    ],
)
def test_the_command_refuses_before_it_runs(capsys, tmp_path, flags, message):
    status, _, errors = run(capsys, "walk", "--out", tmp_path / "run", *flags)
    assert (status, errors.count("\n"), list(tmp_path.iterdir())) == (2, 1, [])
    assert message in errors


@given(share=st.floats(0, 1), seed=st.integers(0, 99))
def test_a_blend_gives_the_torque_in_between_in_any_state(share, seed):
    rng, fields = (
        np.random.default_rng(seed),
        ("torque", "position", "velocity", "stiffness", "damping"),
    )
    first, second = (JointCommand(time=0, **{k: rng.random(4) for k in fields}) for _ in range(2))
    state = rng.normal(size=(2, 4))
    between = (1 - share) * torque(first, *state) + share * torque(second, *state)
    assert torque(blend(first, second, share), *state) == pytest.approx(between)
