"""A maker's MJCF as the plant."""

import mujoco
import numpy as np
import pinocchio as pin
import pytest
from scipy.spatial.transform import Rotation

from makers_models import GEOM, makers_spec, written
from surefoot import InputError, JointCommand, Robot
from surefoot.core.errors import warn_once
from surefoot.plugins import make_plant
from surefoot.robot.model.posture import Posture


@pytest.fixture
def plant_of(robot, tmp_path):
    def make(spec, robot=robot, **settings):
        config = {"sim": {"model": str(written(spec, tmp_path)), **settings}}
        return make_plant(robot, 0.002, config=config).unwrapped

    return make


def springs(robot, offset=0.0):
    return JointCommand.springs(0, robot.stance + offset, robot.torque_limits, 30 * robot.armature)


def check_against_the_urdf(plant):
    """It starts in its stance, lands on its feet, and its IMU and CoM are where the URDF says."""
    robot = plant.robot
    assert plant.truth().configuration == pytest.approx(robot.standing.configuration, abs=1e-5)
    plant.command(springs(robot, 0.05))
    plant.step(0.1)
    truth, sensors = plant.truth(), plant.sense()
    posture = Posture(robot.model, truth.configuration)
    imu = Rotation.from_quat(sensors.imu_orientation).as_matrix()
    assert imu == pytest.approx(posture.link(robot.imu_link).rotation, abs=1e-4)
    site = plant.data.site_xpos[-1] - plant.data.subtree_com[1]
    assert site == pytest.approx(posture.link(robot.imu_link).translation - posture.com, abs=1e-4)
    assert truth.com == pytest.approx(posture.com, abs=1e-4)
    assert min(foot.z for foot in truth.feet) == pytest.approx(0, abs=0.01)
    assert truth.foot_forces.sum() > 0.2 * robot.weight
    assert (truth.fallen, truth.bumps, plant.collisions) == (False, 0, set())


@pytest.mark.parametrize("integrator", ["EULER", "RK4", "IMPLICITFAST"])
def test_it_moves_as_in_a_plain_mujoco_loop(robot, plant_of, tmp_path, integrator):
    spec = makers_spec(robot)
    spec.option.integrator = getattr(mujoco.mjtIntegrator, f"mjINT_{integrator}")
    spec.option.timestep = 0.001
    for actuator in spec.actuators:
        actuator.gear[0], actuator.ctrlrange = -4, (-5, 5)
    plant, command = plant_of(spec), springs(robot, 0.2)
    model = mujoco.MjModel.from_xml_path(str(tmp_path / "scene.xml"))
    data = mujoco.MjData(model)
    data.qpos = plant.data.qpos
    for _ in range(60):
        for i, name in enumerate(robot.joint_names):
            q, v = data.joint(name).qpos, data.joint(name).qvel
            torque = command.stiffness[i] * (command.position[i] - q) - command.damping[i] * v
            data.actuator(name).ctrl = torque / -4
        mujoco.mj_step(model, data)
    plant.command(command)
    plant.step(0.06)
    assert plant.data.qpos == pytest.approx(data.qpos, abs=1e-7)
    assert abs(plant.sense().joint_torques).max() == pytest.approx(20)


@pytest.mark.parametrize("floor", [None, -0.8, 1.5, "box"])
def test_it_starts_on_whatever_floor_there_is(robot, plant_of, floor):
    spec = makers_spec(robot, None if floor == "box" else floor)
    spec.worldbody.first_body().pos = 3, -2, 1
    if floor == "box":
        spec.worldbody.add_geom(type=GEOM.mjGEOM_BOX, size=(1, 1, 0.1), pos=(3, -2, 0.2))
    ball = spec.worldbody.add_body(pos=(3.8, -2, (floor if isinstance(floor, float) else 0) + 0.09))
    ball.add_freejoint()
    ball.add_geom(size=(0.1, 0, 0))
    spec.add_key(name="home", qpos=spec.compile().qpos0 + 0.1)
    check_against_the_urdf(plant := plant_of(spec))
    height = {None: 0, "box": 0.3}.get(floor, floor)
    assert plant.data.subtree_com[1] - plant.truth().com == pytest.approx([3, -2, height], abs=1e-4)
    assert plant.weight == pytest.approx(robot.weight, rel=1e-4)


def test_the_root_may_be_any_body_in_any_frame(robot, plant_of):
    """The model hangs from the left foot, and each body's frame is turned at random."""
    model, data, spec = robot.model, robot.model.createData(), mujoco.MjSpec()
    twists = pin.computeJointJacobians(model, data, pin.neutral(model))
    spec.worldbody.add_geom(type=GEOM.mjGEOM_PLANE, size=(0, 0, 1))
    feet = {model.frames[frame].parentJoint: model.frames[frame] for frame in robot.sole_frames}

    def add(parent, T_parent, own, came_from):
        T = pin.SE3(pin.exp3(np.array([own, 1.0, 2.0])), np.array([0.01 * own, 0.1, 0]))
        placed = pin.SE3ToXYZQUAT(T_parent.actInv(T))
        body = parent.add_body(pos=placed[:3], quat=np.roll(placed[3:], 1))
        inertia = T.actInv(data.oMi[own]).act(model.inertias[own])
        body.explicitinertial, body.mass, body.ipos = True, inertia.mass, inertia.lever
        body.fullinertia = inertia.inertia[(0, 1, 2, 0, 0, 1), (0, 1, 2, 1, 2, 2)]
        if joint := came_from and max(own, came_from):
            axis = T.rotation.T @ twists[3:, joint + 4] * (1 if joint == own else -1)
            place = T.actInv(data.oMi[joint].translation)
            rotor = robot.armature[joint - 2]
            body.add_joint(name=model.names[joint], axis=axis, pos=place, armature=rotor)
        else:
            body.add_freejoint()
        for x in (-0.08, 0.08) * (own in feet):
            ball = (data.oMi[own] * feet[own].placement).act(np.array([x, 0, 0.01]))
            body.add_geom(size=(0.01, 0, 0), pos=T.actInv(ball))
        for other in {*model.children[own], model.parents[own]} - {0, came_from}:
            add(body, T, other, own)

    add(spec.worldbody, pin.SE3.Identity(), next(iter(feet)), 0)
    check_against_the_urdf(plant_of(spec))


@pytest.mark.parametrize("kind", ["servos", "none"])
def test_any_actuator_gives_the_commanded_torque(robot, plant_of, kind):
    spec = makers_spec(robot, motors=kind == "servos")
    for actuator in spec.actuators:
        actuator.set_to_position(kp=500, kv=10)
        actuator.ctrlrange, actuator.forcerange = (-0.001, 0.001), (-7, 7)
    plant, command = plant_of(spec), JointCommand.springs(0, robot.stance, 0, 0)
    command.torque = np.resize([3.0, -1000.0], len(robot.stance))
    plant.command(command)
    plant.step(0.002)
    limits = 7 if kind == "servos" else robot.torque_limits
    assert plant.sense().joint_torques == pytest.approx(np.clip(command.torque, -limits, limits))


def test_a_joint_that_the_robot_locks_is_held(robot, plant_of, tmp_path):
    name = robot.joint_names[robot.arms[0][0]]
    (file := tmp_path / "locked.yaml").write_text(
        f"urdf: {robot.urdf_path}\nlocked_joints: [{name}]"
    )
    plant = plant_of(makers_spec(robot), locked := Robot.load(file))
    plant.data.joint(name).qpos = 0.3
    plant.command(springs(locked))
    plant.step(0.2)
    assert plant.data.joint(name).qpos == pytest.approx(0, abs=0.01)


@pytest.mark.parametrize(("step", "period"), [(0.005, 0.005), (0.0005, 0.002), (0.0015, 0.0015)])
def test_a_tick_is_a_whole_number_of_the_models_steps(robot, plant_of, step, period):
    plant = plant_of(makers_spec(robot), timestep=step)
    plant.step(plant.period)
    assert (plant.sense().time, plant.data.time) == pytest.approx((period, period))


def test_a_push_and_the_gantry_act_on_it(robot, plant_of):
    plant = plant_of(makers_spec(robot, floor=-1), timestep=0.003)
    plant.command(springs(robot))
    plant.hoist(at_once=True)
    plant.step(0.3)
    assert min(foot.z for foot in plant.truth().feet) > 0.1
    plant.reset()
    plant.model.opt.gravity, plant.data.qpos[2] = 0, 5
    mujoco.mj_forward(plant.model, plant.data)
    plant.command(springs(robot))
    plant.push(0.3, -0.2)
    plant.step(0.15)
    mujoco.mj_subtreeVel(plant.model, plant.data)
    assert plant.data.subtree_linvel[1] == pytest.approx([0.3, -0.2, 0], abs=0.005)


def rename(spec):
    spec.joint("l_knee").name = spec.actuator("l_knee").target = "left_knee"


def add_finger(spec):
    finger = spec.worldbody.first_body().add_body()
    finger.add_geom(size=(0.01, 0, 0))
    finger.add_joint(name="thumb")
    spec.add_actuator(target="thumb", trntype=mujoco.mjtTrn.mjTRN_JOINT)


def park(spec):
    rename(spec)
    aside = spec.worldbody.add_body()
    aside.add_geom(size=(0.01, 0, 0))
    aside.add_joint(name="l_knee")


def flip(spec):
    spec.joint("l_knee").axis *= -1


def fix(spec):
    spec.delete(spec.joints[0])


def make_ghostly(spec):
    for geom in spec.geoms:
        geom.contype = 0


@pytest.mark.parametrize(
    ("spoil", "expected"),
    [
        (rename, "it lacks l_knee; the robot lacks left_knee$"),
        (park, "it lacks l_knee;"),
        (add_finger, "the robot lacks thumb$"),
        (flip, "another axis or place in reference: l_knee$"),
        (fix, "freejoint"),
        (make_ghostly, "feet have no shapes that collide"),
    ],
)
def test_a_model_that_does_not_fit_is_refused(robot, plant_of, spoil, expected):
    spoil(spec := makers_spec(robot))
    with pytest.raises(InputError, match=expected):
        plant_of(spec)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (None, "no such file"),
        ("", "scene.xml"),
        ("<mujoco><worldbody>", "XML"),
        ('<mujoco><include file="gone.xml"/></mujoco>', "gone.xml"),
        ("<mujoco/>", "it lacks l_hip_yaw"),
    ],
)
def test_a_bad_file_gets_one_line(complaint, tmp_path, text, expected):
    if text is not None:
        (tmp_path / "scene.xml").write_text(text)
    assert expected in complaint("--model", "scene.xml")


def test_an_arm_that_turns_the_other_way_gets_a_warning(robot, plant_of, caplog):
    spec, name = makers_spec(robot), robot.joint_names[robot.arms[0][-1]]
    spec.joint(name).axis *= -1
    warn_once.cache_clear()
    plant_of(spec)
    assert caplog.messages == [f"scene.xml: the URDF gives another axis or place to {name}"]


def test_joints_match_with_or_without_their_usual_ending(robot, plant_of):
    spec = makers_spec(robot)
    for joint in spec.joints:
        joint.name += "_joint"
    for actuator in spec.actuators:
        actuator.target += "_joint"
    check_against_the_urdf(plant_of(spec))


def test_it_gets_the_ground_that_its_contact_pairs_name(robot, tmp_path):
    spec = makers_spec(robot, None)
    spec.geoms[-1].name = "sole"
    path = written(spec, tmp_path)
    pair = '<contact><pair geom1="sole" geom2="ground"/></contact></mujoco>'
    path.write_text(path.read_text().replace("</mujoco>", pair))
    plant = make_plant(robot, 0.002, config={"sim.model": str(path)}).unwrapped
    assert plant.model.geom("ground").type == GEOM.mjGEOM_PLANE
    check_against_the_urdf(plant)


def test_an_actuator_that_is_disabled_is_passed_over(robot, plant_of):
    spec = makers_spec(robot)
    for actuator in list(spec.actuators):
        actuator.group = 1
        spec.add_actuator(target=actuator.target, trntype=actuator.trntype)
    spec.option.disableactuator = 0b10
    plant = plant_of(spec)
    plant.command(springs(robot, 0.05))
    plant.step(0.002)
    assert plant.sense().joint_torques == pytest.approx(0.05 * robot.torque_limits, rel=0.01)


def test_rotors_that_are_far_heavier_than_assumed_are_told_of(robot, plant_of, caplog):
    plant_of(spec := makers_spec(robot))
    assert "rotor_inertia" not in caplog.text
    for joint in spec.joints[1:]:
        joint.armature = 3.0
    plant_of(spec)
    assert "the legs' rotors have 3 kg·m²" in caplog.text


def test_a_time_step_that_would_be_a_gap_is_refused(robot, plant_of):
    spec = makers_spec(robot)
    spec.option.timestep = 0.02
    with pytest.raises(InputError, match=r"at most 0\.0125 s; set sim\.timestep"):
        plant_of(spec)
