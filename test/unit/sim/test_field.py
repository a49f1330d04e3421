"""The preset `field`, and the physics that it adds in MuJoCo."""

import math

import mujoco
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from gap_cases import QUIET, drive, floating
from still_plant import Still
from surefoot import InputError, JointCommand
from surefoot.core.errors import warn_once
from surefoot.core.signals import Side
from surefoot.plugins import make_plant
from surefoot.sim.config import SimConfig
from surefoot.sim.foot_shapes import foot_shapes
from trial import load, simulator


def knee(robot):
    return robot.legs[0].knees[0]


def hold(sim, duration):
    stiffness = 5 * sim.robot.torque_limits
    sim.command(JointCommand.springs(0, sim.robot.stance, stiffness, stiffness / 50))
    sim.step(duration)


def test_the_seeds_cover_each_range():
    drawn = [SimConfig(preset="field").drawn(seed) for seed in range(300)]
    ranges = {"friction": (0.6, 1), "rotor_inertia": (0.4, 1.5), "sole_sink": (1e-4, 4e-3)}
    for name, (least, most) in (ranges | {"imu_tilt": (0, math.radians(1))}).items():
        shares = (np.array([getattr(each, name) for each in drawn]) - least) / (most - least)
        assert 0 <= shares.min() < 0.05 < 0.9 < shares.max() <= 1
    assert np.median([each.sole_sink for each in drawn]) == pytest.approx(6.3e-4, rel=0.3)


def test_a_given_value_takes_the_place_of_a_range(robot):
    sim = simulator(robot, 3, preset="field", rotor_inertia=0, friction=0.3)
    assert not sim.model.dof_armature[sim.layout.velocities].any()
    assert set(sim.model.geom_friction[:, 0]) == {0.3}


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"friction": 0.9, "friction_up_to": 0.7}, "at least friction"),
        ({"sole_sink_up_to": 0.002}, "needs a sole_sink"),
        ({"stall": 2}, "shorter than stall_interval"),
        ({"plant": Still, "preset": "field", "backlash": 0.01}, "does not honour sim.backlash$"),
        ({"plant": Still, "friction_up_to": 1}, "does not honour sim.friction$"),
        ({"timestep": 0.005}, "does not honour sim.timestep$"),
    ],
)
def test_what_cannot_be_simulated_is_refused(robot, settings, expected):
    with pytest.raises(InputError, match=expected):
        make_plant(robot, 0.002, config={"sim": settings})


def test_another_plant_gets_what_it_honours_and_the_rest_is_named(robot, caplog):
    class Slippery(Still):
        honours = ("friction",)

        def build(self, conditions):
            self.given = conditions.sim

    warn_once.cache_clear()
    plant = make_plant(robot, 0.002, config={"sim.plant": Slippery, "sim.preset": "field"}, seed=1)
    assert plant.given.friction == SimConfig(preset="field").drawn(1).friction
    assert plant.given.backlash == 0
    (warning,) = caplog.messages
    assert "backlash" in warning
    assert " friction" not in warning


def test_a_motor_gives_more_or_less_and_reports_what_it_was_told(robot):
    gains = []
    for seed in range(3):
        sim = floating(robot, seed, motor_gain_error=0.1, delay=0)
        limit = robot.torque_limits[knee(robot)]
        for told, reported in (3.0, 3.0), (2 * limit, limit):
            assert drive(sim, knee(robot), [told]) == pytest.approx(reported)
            gains.append(sim.data.actuator_force[knee(robot)] / reported)
    assert gains[::2] == pytest.approx(gains[1::2])
    assert 0.01 < np.ptp(gains) < 0.2


def test_within_its_backlash_a_motor_turns_only_its_rotor(robot):
    sim = floating(robot, backlash=0.02, rotor_inertia=1.5, delay=0, velocity_noise=0)
    joint, rotor = knee(robot), 1.5 * robot.armature[knee(robot)]

    def play():
        return sim.sense().joint_positions[joint] - sim.truth().configuration[7 + joint]

    drive(sim, joint, [10 * rotor] * 5)
    assert sim.sense().joint_velocities[joint] == pytest.approx(10 * 0.01, rel=0.05)
    assert play() == pytest.approx(10 * 0.01**2 / 2, rel=0.15)
    for sign in (1, -1):
        drive(sim, joint, [sign * 100 * rotor] * 40)
        assert play() == pytest.approx(sign * 0.01, abs=5e-4)


@pytest.mark.parametrize("held", [2, 5])
def test_a_servo_holds_the_torque_that_it_computed(robot, held):
    sim, joint = floating(robot, servo_period=held / 1000, delay=0).unwrapped, knee(robot)
    sim.command(JointCommand.springs(0, robot.stance + 0.1, 20, 0.01))
    for _ in range(4):
        now = sim.sense()
        error = robot.stance[joint] + 0.1 - now.joint_positions[joint]
        for _ in range(held):
            sim.step(0.001)
            law = 20 * error - 0.01 * now.joint_velocities[joint]
            assert sim.data.actuator_force[joint] == pytest.approx(law, rel=1e-9)


def test_an_imu_that_does_not_average_reads_the_last_physics_step(robot):
    errors = {}
    for averaging in (False, True):
        sim = simulator(robot, **QUIET, imu_averaging=averaging).unwrapped
        sim.data.qpos[2] += 0.002
        mujoco.mj_forward(sim.model, sim.data)
        hold(sim, 0.002)
        found, twists = [], np.zeros((2, 6))
        for _ in range(30):  # through the landing
            for twist in twists:
                sim.step(0.001)
                site = mujoco.mjtObj.mjOBJ_SITE, sim.model.site("imu").id
                mujoco.mj_objectVelocity(sim.model, sim.data, *site, twist, 0)
            true = (twists[1, 3:] - twists[0, 3:]) / 0.001 + (0, 0, 9.81)
            now = sim.sense()
            found.append(Rotation.from_quat(now.imu_orientation).apply(now.imu_linear_acceleration))
            found[-1] -= true
        errors[averaging] = np.abs(found).max()
    assert errors[False] < 0.02 < 0.2 < errors[True]


@pytest.mark.parametrize("sink", [0.0005, 0.004])
def test_a_robot_stands_on_its_own_shapes_and_sinks_as_told(sink):
    g1 = load("g1")
    sim = simulator(g1, foot_shapes=True, sole_sink=sink, mass_scale=1)
    hold(sim, 0.7)  # until it has stopped bouncing
    assert set(sim.model.geom_type[sim.data.contact.geom2]) == {int(mujoco.mjtGeom.mjGEOM_SPHERE)}
    assert -np.mean(sim.data.contact.dist) == pytest.approx(sink / 2, rel=0.2)  # on both feet


def test_shapes_that_are_not_the_sole_give_way_to_its_box(robot, tmp_path):
    sole = robot.soles[0]
    feet = "".join(
        f"  {side.name.lower()}: {{link: {each.link}, size: {list(map(float, sole.size))}, "
        f"xyz: {(each.pose[:3, 3] - (0, 0, 0.02)).tolist()}}}\n"
        for side, each in zip(Side, robot.soles, strict=True)
    )
    (file := tmp_path / "shod.yaml").write_text(f"urdf: {robot.urdf_path}\nfeet:\n{feet}")
    assert foot_shapes(robot, Side.LEFT)
    shod = type(robot).load(file)
    assert not foot_shapes(shod, Side.LEFT)
    hold(sim := simulator(shod, foot_shapes=True), 0.1)
    assert sim.truth().feet[0].z == pytest.approx(0, abs=0.002)
