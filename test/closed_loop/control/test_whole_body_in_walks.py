import gc
from dataclasses import replace

import mujoco
import numpy as np
import pytest
from transforms3d.axangles import axangle2mat

from surefoot.control.whole_body.controller import WholeBodyController
from surefoot.control.whole_body.joint_limits import JointLimits
from surefoot.control.whole_body.problem import WholeBodyProblem, walking_terms
from surefoot.control.whole_body.qp import WarmSolver, solve_daqp
from surefoot.core.gc_freeze import frozen_heap
from surefoot.core.signals import Side
from surefoot.robot.model.gains import least_inertias
from trial import Trial

AT_REST = np.zeros(40)  # the reference robot's last solution


@pytest.fixture(scope="module")
def targets(robot):
    """Motion targets from the first steps of a walk from heel to toe, through a hard push."""
    trial, found = Trial(robot), []
    trial.controller.walk(0.7, 0, 0.3)
    for index in range(80):
        trial.run(0.03)
        found.append(trial.last_tick.target)
        if index == 60:
            trial.sim.push(0.7, 0)
    edges = {t.pitches[side].edge for t in found for side in (0, 1) if t.contact[side]}
    assert edges > {-1, 0, 1}
    return found


def test_warm_and_cold_solvers_agree(robot, config, targets):
    problem = WholeBodyProblem(robot, walking_terms(robot, config))
    warm, bound = WarmSolver("daqp"), 0
    for target in targets:
        qp = problem.build(target, AT_REST, None, None)
        x, multipliers = solve_daqp(qp)
        bound += multipliers.any()
        theirs, their_multipliers = WarmSolver("quadprog")._solve_cold(qp)
        assert (multipliers * their_multipliers >= 0).all()
        torques = problem.resolve(x).torques.copy()
        for solution in (warm(qp), theirs):
            np.testing.assert_allclose(problem.resolve(solution).torques, torques, atol=0.05)
    assert 0 < bound < len(targets)


def test_a_steady_walk_needs_no_cold_solve_and_leaves_no_garbage(robot):
    trial = Trial(robot)
    controller, sim = trial.controller, trial.sim
    controller.walk(0.6, 0, 0)
    trial.run(2)
    controller._whole_body.controller._solver._solve_cold = None
    with frozen_heap():
        gc.disable()
        try:
            for _ in range(1000):
                sim.command(controller.tick(sim.sense()))
                sim.step(sim.period)
            assert len(gc.get_objects()) < 500  # the last plan and pattern
        finally:
            gc.enable()
    assert controller.mode == "walking"


def test_the_solution_obeys_mujocos_dynamics_and_the_torque_limits(robot, config, targets):
    problem = WholeBodyProblem(robot, walking_terms(robot, config))
    sim = Trial(robot, {"sim.mass_scale": 1}).sim
    model, data = sim.model, sim.data
    model.dof_armature[6:] = np.minimum(robot.armature, 20 * least_inertias(robot, 0.0))
    model.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_CONSTRAINT
    for target in (replace(each, payload=(0.0, 0.0, 0.0)) for each in targets):  # as in this model
        x = WarmSolver("daqp")(problem.build(target, AT_REST, None, None))
        assert np.all(abs(problem.resolve(x).torques) <= robot.torque_limits + 1e-3)
        q, v = target.configuration, target.velocity
        data.qpos, data.qvel = np.r_[q[:3], q[6], q[3:6], q[7:]], v
        mujoco.mju_rotVecQuat(data.qvel[:3], v[:3].copy(), data.qpos[3:7])
        data.ctrl, data.qfrc_applied = problem.resolve(x).torques, 0
        mujoco.mj_forward(model, data)
        for side in (side for side in Side if target.contact[side]):
            site, body = data.site(side.name), model.site(side.name).bodyid[0]
            along, edge = site.xmat[::3], target.pitches[side].edge
            wrench = x[-12:].reshape(2, 6)[side] * (1, 1, 1, 1, 1 - abs(edge), 1)
            level = axangle2mat((0, 0, 1), np.arctan2(along[1], along[0]))
            force, torque = robot.weight * wrench.reshape(2, 3) @ level.T
            point = site.xpos + edge * robot.sole_corner.real * along
            mujoco.mj_applyFT(model, data, force, torque, point, body, data.qfrc_applied)
        mujoco.mj_forward(model, data)
        np.testing.assert_allclose(data.qacc[6:], x[:-12], atol=0.02)


def test_a_failed_solve_first_drops_the_joint_limits(robot, config, targets, monkeypatch, caplog):
    def impossible(limits, state):
        limits.lower[:], limits.upper[:] = 1e5, 2e5

    monkeypatch.setattr(JointLimits, "update", impossible)
    command = WholeBodyController(robot, config).solve(targets[3])
    assert command.fallback == "daqp: infeasible; dropped the position and speed limits"
    assert command.fallback in caplog.text
    assert np.all(abs(command.torque) <= robot.torque_limits)


def test_with_no_solution_at_all_the_last_command_is_held(robot, config, targets):
    controller = WholeBodyController(robot, config)
    good = controller.solve(targets[3])
    held = controller.solve(replace(targets[4], zmp=complex("nan")))
    assert held.fallback.endswith("holding the last command")
    np.testing.assert_array_equal(held.torque, good.torque)
    np.testing.assert_array_equal(held.position, targets[3].configuration[7:])
    assert held.stiffness.min() > 0
    assert not controller.solve(targets[5]).fallback
