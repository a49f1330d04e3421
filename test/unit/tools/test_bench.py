"""The commands bench speed, bench push and bench tick."""

import socket
import sys
from dataclasses import replace
from itertools import starmap

import numpy as np
import pinocchio as pin
import pytest

from bench_cases import HUMAN
from surefoot.core.errors import InputError
from surefoot.core.signals import Side
from surefoot.tools.bench import push, speed, terrain
from surefoot.tools.bench.angles import leg_angles, read_angles
from surefoot.tools.bench.peer_problem import plain_urdf
from surefoot.tools.bench.subject import Subject
from trial import needs


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("speed refrence", 'did you mean "reference"'),
        ("speed reference --speed nan", "--speed: should be from"),
        ("speed reference --set gait.step_tim=1", "gait.step_time"),
        ("speed reference --human gone.csv", "gone.csv: No such file"),
        ("speed reference --out /dev/null/plots", "--out: /dev/null/plots"),
        ("push reference --directions --no-standing", "name at least one"),
        ("push reference --jobs 1 --scheduler tcp://127.0.0.1:1", "not allowed with"),
        ("terrain reference --obstacles stair", 'did you mean "stairs"'),
        ("terrain reference --obstacles stairs=high", "should be a number"),
        ("terrain reference --obstacles stairs=18", "stairs: scene.rise"),
        ("terrain reference --obstacles --no-maze", "name at least one"),
        ("tick --no-pears", 'did you mean "--no-peers"'),
    ],
)
def test_bad_flags(bench, arguments, expected):
    (line,) = bench(arguments, status=2).err.splitlines()
    assert expected in line


@pytest.fixture
def made_up_ticks(robot):
    """Four strides of 1 s at 0.5 m/s, on a slant. The left foot lands at 0.5 s, 1.5 s and so on."""
    time, joints = np.arange(2000) * 0.002, np.zeros((2000, len(robot.stance)))
    path = (0.5 * time + 0.02j * np.sin(2 * np.pi * time)) * np.exp(0.6j)
    stance = np.r_[np.full(10, 0.7), np.full(30, 0.5), np.full(210, 1.1), np.zeros(250)]
    stance[400] = 0.1  # a scuff
    forces = np.tile(np.c_[np.roll(stance, 250), stance], (4, 1))
    com, work = np.c_[path.real, path.imag, time], 0.2 * robot.weight * time
    return speed.Ticks(time, com, forces, work, *(joints.copy() for _ in range(4)))


def test_the_gait_is_measured_on_the_held_part(robot, made_up_ticks):
    ticks, knee = made_up_ticks, robot.legs[1].knees[0]
    ticks.torques[100::500, knee], ticks.torques[350::500, knee] = -80, 40
    ticks.commanded[100:, knee] = robot.torque_limits[knee]
    ticks.commanded[900:, knee] *= 0.75
    ticks.forces[100] = 3
    walk = speed.measure(robot, 0.5, ticks, range(200, 2000))
    assert (walk.speed, walk.sway, walk.cost_of_transport) == pytest.approx((0.5, 0.04, 0.4))
    assert (walk.knee_torque, walk.torque_jump) == pytest.approx((60, 0.25))
    assert (walk.landing_load, walk.peak_load) == pytest.approx((0.7, 1.1))


@pytest.mark.parametrize(("row", "counts"), [(50, False), (764, True), (765, False), (905, False)])
def test_only_a_touchdown_excuses_a_joint_past_its_speed_limit(robot, made_up_ticks, row, counts):
    made_up_ticks.velocities[row, 3] = -1.01 * robot.model.velocityLimit[6 + 3]
    walk = speed.measure(robot, 0.5, made_up_ticks, range(200, 2000))
    assert walk.failure == ("" if counts else f"{robot.joint_names[3]} passed its speed limit")
    assert speed.fastest([walk, replace(walk, speed=0.1, failure="")]).speed == pytest.approx(
        0.5 if counts else 0.1
    )


def test_the_ladder_ends_at_the_top_speed():
    assert speed.ladder(0.7) == [0.2, 0.4, 0.6, 0.7]
    assert speed.ladder(0.6) == [0.2, 0.4, 0.6]
    assert speed.ladder(0.1) == [0.1]


def test_a_crouch_flexes_hip_knee_and_ankle(each_robot):
    leg, straight = each_robot.legs[0], each_robot.stance.copy()
    hip, knee, ankle = leg_angles(each_robot, each_robot.stance)
    assert min(hip, ankle) > 0
    assert hip + ankle == pytest.approx(knee, abs=0.5)  # since base and sole are level
    straight[leg.knees] = leg.straight
    assert leg_angles(each_robot, straight)[1] == pytest.approx(0, abs=0.5)


@pytest.mark.parametrize("text", [HUMAN, HUMAN.replace(",", ";").replace(".", ",")])
def test_human_angles_are_found_by_name(tmp_path, text):
    (path := tmp_path / "human.csv").write_text(text, encoding="utf-8")
    assert read_angles(path) == {
        "%gait cycle": [0, 50, 100],
        "hip angle": [20, -10, 20],
        "knee angle": [5, 15, 5],
        "ankle angle": [0.5, 8, 0.5],
    }


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("hip", "lip", "with the columns"),
        ("-10", "", "line 6: hip"),
        ("2,50", "2,0", "should rise"),
    ],
)
def test_bad_human_angles(tmp_path, old, new, expected):
    (path := tmp_path / "human.csv").write_text(HUMAN.replace(old, new), encoding="utf-8")
    with pytest.raises(InputError, match=expected):
        read_angles(path)


def test_a_speed_with_a_fall_does_not(bench):
    output = bench("speed reference --speed 0.6 --set sim.delay=50", status=1)
    _, row, verdict, _ = output.out.splitlines()
    assert row.split()[:3] == ["reference", "0.60", "-"]
    assert verdict == "reference: no speed passed"


@pytest.mark.parametrize(("strength", "limit"), [(0.01, 0), (0.37, 0.35), (9, push.HARDEST)])
def test_bisection_finds_the_limit_on_its_grid(monkeypatch, strength, limit):
    monkeypatch.setattr(push, "survives", lambda _, __, size: size < strength)
    case = push.Case("back")
    assert push.largest_pushes(Subject("reference"), [case], 0.05) == {case: limit}


def test_outward_changes_sides_if_the_foot_lands_during_the_push():
    step = push.Step(Side.LEFT, lift_off=2.0, touchdown=2.4, next_lift_off=2.5)
    assert push.aim(step, 0.5) == (2.25, Side.LEFT)
    assert push.aim(step, 0.75) == (2.375, Side.RIGHT)


@pytest.mark.parametrize(("flag", "bisected"), [("", 12), ("--worst", 6)])
def test_the_table_of_pushes_gives_the_worst(bench, monkeypatch, flag, bisected):
    def made_up(_, case, size):
        return size < len(case.direction) / 10 - (case.phase or 0) / 5 + 0.001

    monkeypatch.setattr(push, "survives", made_up)
    monkeypatch.setattr("surefoot.cli.push.sweep", lambda run, tasks, *_: starmap(run, tasks))
    flags = f"push reference --phases 2 --directions inward forward --resolution 0.01 {flag}"
    assert len(bench(f"{flags} --json")["robots"]["reference"]["pushes"]) == bisected
    _, *rows, _ = bench(flags).out.splitlines()
    assert [" ".join(row.split()[1:]) for row in rows] == [
        "early swing 0.59 0.69 0.59 inward",
        "worst phase 0.49 0.59 0.49 inward",
        "standing - 0.70 0.40 left",
    ]
    assert "worst phase" not in bench(f"{flags} --phases 1").out


@pytest.mark.parametrize("listening", [False, True])
def test_a_scheduler_that_is_not_there(bench, monkeypatch, listening):
    needs("distributed")
    monkeypatch.setattr("surefoot.tools.bench.cluster._CONNECT_TIME", 0.1)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        if listening:
            deaf.listen()
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        errors = bench(f"push reference --scheduler {address}", status=2).err
    assert errors == f"surefoot: --scheduler: no Dask scheduler answers at {address}\n"


def test_a_cluster_needs_the_extra(bench, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    errors = bench("push reference --scheduler tcp://127.0.0.1:1", status=2).err
    assert f"""extra "dask", run: {sys.executable} -m pip install 'distributed>=""" in errors


def test_the_peers_get_the_same_model(each_robot):
    ours = each_robot.model
    theirs = pin.buildModelFromXML(plain_urdf(each_robot), pin.JointModelFreeFlyer())
    theirs.armature[6:] = each_robot.armature
    q = pin.integrate(ours, pin.neutral(ours), np.random.default_rng(0).normal(size=ours.nv))

    def terms(model, soles):
        data = model.createData()
        jacobians = [pin.computeFrameJacobian(model, data, q, sole, pin.LOCAL) for sole in soles]
        return np.vstack([pin.crba(model, data, q), *jacobians, model.effortLimit])[:, 6:]

    soles = map(theirs.getFrameId, ("left", "right"))
    assert terms(theirs, soles) == pytest.approx(terms(ours, each_robot.sole_frames), abs=1e-6)


def test_a_limit_is_the_largest_size_that_every_seed_crosses(monkeypatch):
    def cross(subject, name, size, seed):
        outcome = "arrived" if size < 0.185 - 0.02 * seed else "refused"
        return terrain.Crossing(size, seed, outcome, 1.0, 0.0, 0.0, 0)

    monkeypatch.setattr(terrain, "cross", cross)
    assert terrain.limit(terrain.seek_limit(None, "stairs", range(2))) == (0.16, "refused")
