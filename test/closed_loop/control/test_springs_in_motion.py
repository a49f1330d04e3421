"""Virtual springs, their energy, and the tank."""

import numpy as np
import pytest

from surefoot import Impedance, Spring
from surefoot.control.impedance.stage import ImpedanceStage
from surefoot.control.whole_body.controller import WholeBodyController
from surefoot.core.signals import JointCommand, MotionTarget
from surefoot.robot.config import Config
from trial import Trial, simulator

FIELDS = "torque", "position", "velocity", "stiffness", "damping"
ELBOWS = ["l_elbow", "r_elbow"]
HAND = {"link": "l_wrist", "point": (0, 0, -0.05)}


def stage(robot, settings):
    return ImpedanceStage(robot, Config.for_robot(robot, settings))


def test_that_is_the_power_that_the_command_puts_into_the_robot(robot):
    trial = Trial(robot, {"impedance.arms": True, "impedance.torso": True})
    trial.controller.walk(0.4, 0, 0)
    trial.run(1)
    command, above = trial.drive.step(), slice(12, None)
    q, v = trial.last_sample.joint_positions, trial.last_tick.state.velocity[6:]
    torque = command.torque + command.stiffness * (command.position - q)
    torque += command.damping * (command.velocity - v)
    assert trial.controller.impedance.energy.power == pytest.approx(
        torque[above] @ v[above], abs=1e-12
    )


def test_a_payload_that_is_found_while_walking_is_borne_by_the_springs(robot):
    trial = Trial(robot, {"sim.payload": 0.15, "impedance.arms": True})
    trial.run(2)
    trial.controller.impedance.configure({"standing": True})
    trial.run(1)
    assert trial.truths[-1].configuration[2] == pytest.approx(
        robot.stance_base_position[2], abs=0.006
    )


def flail(robot, impedance, duration, change=lambda time: None):
    """Let the springs move a robot in free fall, with the usual delay. Its legs are locked."""
    sim = simulator(robot)
    sim.data.qpos[2], sim.model.dof_armature[6:18] = 500, 1e6
    whole_body = WholeBodyController(robot, Config.for_robot(robot))
    first = None
    while sim.time < duration:
        sensors, q = sim.sense(), robot.standing.configuration.copy()
        q[7:], v = sensors.joint_positions, np.r_[np.zeros(6), sensors.joint_velocities]
        effort = impedance.effort(target := MotionTarget.at_rest(sim.time, q, v, (True, True)))
        limp = JointCommand(time=sim.time, **{name: np.zeros(len(robot.stance)) for name in FIELDS})
        sim.command(whole_body._yielding(limp, target, effort))
        sim.step(sim.period)
        first = first or sim.energy()
        change(sim.time)
    return sim.energy()


@pytest.mark.parametrize("kind", ["joints", "point"])
def test_without_contact_the_balance_closes(robot, kind):
    config = {"arms": True, "torso": True, "arm_stiffness": 1, "tank": False}
    impedance = stage(robot, {"impedance": config})
    place = {"joints": ELBOWS, "stiffness": 30, "damping": 2}
    place = place if kind == "joints" else {**HAND, "stiffness": 300, "damping": 20}
    impedance.set("it", Spring(**place))
    rest = impedance.springs["it"].target

    def toggle(time):
        away = (-0.6, -0.8) if kind == "joints" else (0.15, 0.1, 0.15)
        if time in (0.6, 1.4):
            impedance.set("it", Spring(**place, target=rest + np.multiply(away, time < 1)))

    true, balance = flail(robot, impedance, 2.2, toggle), impedance.energy
    assert balance.dissipated > 3
    assert abs(true.contact_loss) < 1e-9
    assert abs(true.residual) < 0.005 * balance.dissipated
    held = balance.injected + balance.supplied - balance.dissipated - balance.stored
    assert true.motor_work == pytest.approx(held, abs=0.005 * balance.dissipated)


@pytest.mark.parametrize("tank", [True, False])
def test_random_gains_inject_no_more_than_the_tank_had(robot, tank):
    impedance = stage(robot, {"impedance.tank": tank, "impedance.arms": True})
    rng, funds, excess = np.random.default_rng(0), Impedance(robot).energy.tank, []

    def meddle(time):
        if round(time / 0.002) % 20 == 0:
            gains = rng.uniform(-20, 60, (2, 2)), rng.uniform(0, 1, 2), rng.uniform(-1.5, -0.3, 2)
            numbers = dict(zip(("stiffness", "damping", "target"), gains, strict=True))
            impedance.set("elbows", Spring(joints=ELBOWS, **numbers))
        excess.append(impedance.energy.injected - funds - impedance.energy.dissipated)

    flail(robot, impedance, 1.5, meddle)
    assert (max(excess) < 1e-3) == tank


@pytest.mark.first_case
def test_it_stands_on_springs_yields_to_a_nudge_and_steps_out_of_a_push(each_robot):
    trial = Trial(each_robot, {"impedance.standing": True})
    impedance = trial.controller.impedance
    trial.run(0.7)
    assert trial.controller.impedance.energy.stored > 0
    rest = trial.truths[-1].com
    trial.sim.push(0.12, 0)
    trial.run(1.3)
    assert 0.01 < trial.sway(1.3) < 0.03
    assert trial.sway(0.2) < 0.003
    assert trial.status.step_count == 0
    assert impedance.configure({"crouch": 0.1}).fraction < 1
    trial.run(1)
    assert rest[2] - trial.truths[-1].com[2] == pytest.approx(0.1 * each_robot.leg_length, rel=0.15)
    trial.sim.push(0.6, 0)
    trial.run_until(lambda: trial.status.step_count and trial.status.settled, within=6)
    assert trial.controller.impedance.energy.stored > 0


def test_it_walks_with_a_hand_on_a_spring_which_gives_by_force_over_stiffness(robot):
    trial = Trial(
        robot, {"impedance.arms": True, "impedance.arm_stiffness": 0.2, "sim.mass_scale": 1}
    )
    impedance, elbow = trial.controller.impedance, robot.joint_names.index("l_elbow")
    impedance.set("elbow", Spring(joints=["l_elbow"], stiffness=20, damping=1.5))
    trial.sim.data.qfrc_applied[6 + elbow] = -4
    trial.controller.walk(0.3, 0, 0)
    trial.run(3.5)
    stiffness = 20 + 0.2 * robot.torque_limits[elbow]
    bends = [truth.configuration[7 + elbow] for truth in trial.last(1)]
    assert np.mean(bends) - robot.stance[elbow] == pytest.approx(-4 / stiffness, rel=0.1)
    assert trial.mean_velocity(1)[0] == pytest.approx(0.3, rel=0.1)


def test_a_walks_true_balance_closes_with_pushes_friction_and_springs(robot):
    trial = Trial(robot, {"sim.preset": "harsh"})
    trial.sim.energy()
    trial.controller.walk(0.4, 0, 0)
    trial.run(1.5)
    trial.sim.push(0.3, 0)
    trial.run(1.5)
    energy = trial.sim.energy()
    assert min(energy.external_work, energy.friction_loss, energy.contact_loss) > 1
    assert abs(energy.residual) < 0.02 * (energy.friction_loss + energy.contact_loss)
    assert trial.states[-1].energy[2] == pytest.approx(
        energy.motor_work, abs=0.1 * energy.friction_loss + 0.1 * energy.contact_loss
    )
