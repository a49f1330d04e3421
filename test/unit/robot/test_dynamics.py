"""The kernels' kinematics and dynamics, against Pinocchio's."""

import numpy as np
import pinocchio as pin
import pytest

from morphs import Morph
from surefoot.robot.model.dynamics import Dynamics
from surefoot.robot.model.kinematics import Frame, Kinematics, Motions
from trial import ROBOTS, load

ALIGNED = pin.LOCAL_WORLD_ALIGNED


def close(values):
    return pytest.approx(np.asarray(values), abs=1e-9)


def askew(folder):
    """Return the reference robot with a joint that slides and one that turns, both aslant."""
    morph = Morph()
    for name, kind in (("l_elbow", "prismatic"), ("r_elbow", "revolute")):
        joint = morph.root.find(f"joint[@name='{name}']")
        joint.set("type", kind)
        joint.find("axis").set("xyz", "0.6 0 -0.8")
    return morph.load(folder)


@pytest.fixture(scope="module", params=[*ROBOTS, "askew"])
def case(request, tmp_path_factory):
    """A model in fast motion far from its stance, with the base's pose, and the kernels' view."""
    robot = load(request.param) if request.param in ROBOTS else askew(tmp_path_factory.mktemp("a"))
    model = robot.model
    move, v, a = np.random.default_rng(0).normal(size=(3, model.nv))
    q = pin.integrate(model, pin.neutral(model), move)
    kinematics, motions, dynamics = Kinematics(model), Motions(model), Dynamics(model)
    kinematics.place(q[7:])
    motions.move(kinematics, v, a)
    dynamics.place(kinematics)
    T = pin.XYZQUATToSE3(q[:7]).homogeneous[:3].copy(order="C")
    return model, (q, v, a), T, kinematics, motions, dynamics


def test_each_frames_pose_motion_and_jacobian(case):
    model, state, T, kinematics, motions, _ = case
    pin.forwardKinematics(model, data := model.createData(), *state)
    pin.computeJointJacobians(model, data)
    for index in range(1, model.nframes):
        (frame := Frame(model, index)).follow(kinematics, motions, T)
        frame.differentiate(kinematics, T)
        where = model, data, index, ALIGNED
        assert close(pin.updateFramePlacement(*where[:3]).homogeneous[:3]) == frame.T
        assert frame.velocity == close(pin.getFrameVelocity(*where).vector)
        assert frame.acceleration == close(pin.getFrameClassicalAcceleration(*where).vector)
        assert close(pin.getFrameJacobian(*where)) == frame.jacobian.T


def test_the_inverse_dynamics_and_the_mass_matrix(case):
    model, (q, v, a), T, kinematics, motions, dynamics = case
    forces, M = np.zeros(model.nv), np.zeros((model.nv, model.nv))
    dynamics.inverse(forces, kinematics, motions, tuple(9.81 * T[2, :3]))
    dynamics.mass_matrix(M, kinematics)
    assert forces + model.armature * a == close(pin.rnea(model, model.createData(), q, v, a))
    assert close(pin.crba(model, model.createData(), q)) == M


def test_the_com_the_momentum_and_the_energy(case):
    model, (q, v, _), T, _, motions, dynamics = case
    mass, com, velocity, spin, energy = dynamics.totals(motions)
    momentum = pin.computeCentroidalMomentum(model, data := model.createData(), q, v)
    assert T @ (*com, 1) == close(data.com[0])
    assert mass * T[:, :3] @ velocity == close(momentum.linear)
    assert T[:, :3] @ spin == close(momentum.angular)
    assert energy + model.armature @ v**2 / 2 == close(v @ pin.crba(model, data, q) @ v / 2)
