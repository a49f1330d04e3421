"""PyBullet and Gazebo, against MuJoCo and the laws of mechanics."""

import sys

import numpy as np
import pinocchio as pin
import pytest
from scipy.spatial import ConvexHull

from engine_cases import each_engine, needs_pybullet
from morphs import Morph, put
from surefoot.core.signals import GRAVITY, JointCommand
from surefoot.robot.model.posture import Posture
from surefoot.sim.assembly import assemble, make_plant
from surefoot.sim.config import SimConfig
from surefoot.sim.plant import Conditions
from surefoot.sim.rigid.hulls import simplified
from surefoot.sim.scenes.scene import FLAT, Box, Ramp, Scene

ABYSS = Scene(floor=-100)
LIKE_THE_OTHERS = {"rotor_inertia": 0, "servo_period": 0.001, "imu_averaging": False}


def bare(robot, engine, scene=FLAT, **settings):
    conditions = Conditions(SimConfig(plant=engine, **settings), scene=scene)
    return assemble(robot, 0.002, conditions).unwrapped


def holding(robot, pose, stiffness=3e5):
    """Return springs that a step of 1 ms resolves with no rotor inertia."""
    model = robot.model.copy()
    model.armature = np.zeros(model.nv)
    mobility = pin.computeMinverse(model, model.createData(), robot.standing.configuration)
    inertia = 1 / np.diag(mobility)[6:]
    return JointCommand.springs(0, pose, stiffness * inertia, 0.7 * stiffness**0.5 * inertia)


def configurations(plant, command, ticks):
    plant.command(command)
    return np.array([plant.step(0.002) or plant.truth().configuration for _ in range(ticks)])


@each_engine
def test_on_the_gantry_a_robot_moves_and_senses_as_in_mujoco(engine, tmp_path):
    robot = Morph().rooted_in_the_chest().scrambled().load(tmp_path)
    flaws = {"link_mass_error": 0.2, "joint_damping": 0.02, "torque_bandwidth": 30}
    rope = {"gantry_on": "trunk", "gantry_pitch": 0.2}
    peer = bare(robot, "mujoco", **LIKE_THE_OTHERS, **flaws, **rope)
    command = holding(robot, robot.stance + 0.05 * np.sin(range(len(robot.stance))), 2e3)
    command.torque = 0.02 * command.stiffness
    found = []
    for plant in (peer, bare(robot, engine, **flaws, **rope)):
        plant.hoist(at_once=True)
        plant.push(0.3, -0.2)
        configurations(plant, command, 100)
        found.append((plant.sense(), plant.truth(), plant.weight))
    (expected, true, weight), (sensed, truth, _) = found
    assert plant.weight == pytest.approx(weight)
    assert abs(true.configuration - robot.standing.configuration)[:2].min() > 0.01
    assert truth.configuration == pytest.approx(true.configuration, abs=2e-3)
    assert truth.work == pytest.approx(true.work, rel=0.05)
    assert truth.foot_forces == pytest.approx([0, 0], abs=1)
    for name in ("joint_velocities", "joint_torques", "imu_angular_velocity"):
        reading = getattr(expected, name)
        assert getattr(sensed, name) == pytest.approx(reading, abs=0.03 * abs(reading).max())
    assert abs(sensed.imu_orientation @ expected.imu_orientation) == pytest.approx(1, abs=1e-6)
    acceleration = expected.imu_linear_acceleration
    assert sensed.imu_linear_acceleration == pytest.approx(acceleration, abs=0.05)


@each_engine
def test_nothing_damps_a_fall_and_a_reset_repeats_it(robot, engine):
    plant, command = bare(robot, engine, ABYSS), holding(robot, robot.stance)
    path = configurations(plant, command, 250)
    assert path[0, 2] - path[-1, 2] == pytest.approx(GRAVITY / 2 * 0.5**2, rel=0.003)
    assert plant.sense().imu_linear_acceleration == pytest.approx([0, 0, 0], abs=1e-3)
    plant.reset()
    assert (plant.time, plant.truth().work) == (0, 0)
    assert (configurations(plant, command, 250) == path).all()


@each_engine
def test_a_robot_stands_on_a_scene_and_slides_by_coulombs_law(robot, engine):
    left = Box(center=(0, 0.5), size=(2, 1), height=0)
    right = Ramp(center=(0, -0.5), size=(2, 1), heights=(0, 0))
    plant = bare(robot, engine, Scene(-1, (left, right)), friction=0.05, mass_scale=1.2)
    configurations(plant, holding(robot, robot.stance), 400)
    start = plant.truth()
    assert start.foot_forces.sum() == pytest.approx(1.2 * robot.weight, rel=0.03)
    assert [foot.z for foot in start.feet] == pytest.approx([0, 0], abs=0.003)
    plant.push(0.4, 0)
    plant.step(1.2)
    slowing = 0.05 * GRAVITY
    slid = 0.4**2 / (2 * slowing) - 0.4 * 0.1 / 2
    assert plant.truth().com[0] - start.com[0] == pytest.approx(slid, rel=0.15)
    assert (plant.truth().bumps, plant.truth().fallen) == (0, False)


@each_engine
def test_a_limp_robot_lies_on_the_ground_within_its_stops(robot, engine):
    plant = bare(robot, engine)
    plant.step(1.2)
    truth = plant.truth()
    assert truth.fallen
    assert truth.bumps > 0
    assert 0 < truth.com[2] < 0.6 * robot.com_height
    assert (abs(truth.configuration[7:].clip(*robot.stops) - truth.configuration[7:]) < 0.1).all()


@each_engine
def test_coupled_joints_move_together_and_crossed_legs_are_told(engine, tmp_path):
    morph = Morph().with_rolling_knees(tagged=True)
    for mimic in morph.root.iter("mimic"):
        put(mimic, multiplier=0.7, offset=0.1)
    robot = morph.load(tmp_path)
    plant, pose = bare(robot, engine, ABYSS), robot.stance.copy()
    leader, follower = robot.gears[0].leader, robot.gears[0].follower
    pose[leader] += 0.3
    pose[[robot.joint_names.index(f"{side}_hip_roll") for side in "lr"]] = -0.3, 0.3
    command = holding(robot, pose, 1e4)
    command.stiffness[follower] = 0
    joints = configurations(plant, command, 250)[-1, 7:]
    assert joints[leader] > robot.stance[leader] + 0.1
    play = 0.01 if engine == "gazebo" else 0.005  # there a coupling is a spring
    assert joints[follower] == pytest.approx(0.7 * joints[leader] + 0.1, abs=play)
    assert plant.truth().leg_contacts > 0


def test_a_simplified_hull_stays_near_its_mesh():
    points = np.random.default_rng(0).normal(size=(2000, 3))
    points *= (0.1, 0.05, 0.02) / np.linalg.norm(points, axis=1, keepdims=True)
    kept = simplified(points, 0.001)
    assert len(kept) < 200
    assert ConvexHull(kept).volume > 0.9 * ConvexHull(points).volume


def test_rough_ground_is_refused(complaint):
    assert "only MuJoCo builds rough ground" in complaint("--sim", "pybullet", "--scene", "rough")


@needs_pybullet
def test_the_depth_sensor_follows_the_robot(robot):
    plant = make_plant(robot, 0.002, config={"sim.plant": "pybullet"}, camera=True).unwrapped
    plant.hoist(at_once=True)
    cloud = plant.look()
    T = Posture(robot.model, plant.truth().configuration).link(cloud.link)
    assert np.nanmedian(cloud.points @ T.rotation[2] + T.translation[2]) == pytest.approx(
        0, abs=0.005
    )


def test_a_missing_simulator_gives_the_command_that_installs_it(complaint, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "pybullet", None)
    assert "-m pip install" in complaint("--sim", "pybullet")
    monkeypatch.setenv("SUREFOOT_GAZEBO", str(tmp_path))
    assert f"micromamba create -p {tmp_path} -c conda-forge" in complaint("--sim", "gazebo")
