"""Work in slices, longer periods, and springs that a bridge works out."""

import numpy as np
import pytest

from command import run
from surefoot.control.supervisor import Supervisor
from surefoot.core.signals import JointCommand
from trial import Trial


def test_a_plan_and_its_pattern_each_come_in_a_later_tick_than_the_lift_off(robot):
    trial, seen = Trial(robot), {}
    trial.controller.walk(0.4, 0, 0)
    trial.run_to_lift_off(2)
    for count in range(50):
        tick = trial.last_tick
        seen |= {name: count for name in ("plan", "pattern") if getattr(tick, name)}
        trial.tick()
    assert 0 < seen["plan"] < seen["pattern"] < 40


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [
        {"control.period": 0.01},
        {"sim.bridge_springs": True, "sim.jitter": 0.002},
        {"sim.drop_rate": 0.5},  # as on a computer that keeps up with only every second sample
    ],
)
def test_it_walks_and_stops(each_robot, settings):
    trial = Trial(each_robot, settings)
    trial.controller.walk(0.4, 0, 0)
    trial.run(5)
    assert trial.mean_velocity(2)[0] == pytest.approx(0.4, rel=0.1)
    trial.stop_and_stand()


def test_springs_that_a_bridge_works_out_come_as_late_as_its_commands(robot):
    """A motor's own damper acts at once on a joint that is struck, and a bridge's only later."""

    def torque(bridge_springs):
        settings = {"sim.bridge_springs": bridge_springs, "sim.delay": 5}
        sim = Trial(robot, settings).sim
        for tick in range(8):
            sim.sense()
            sim.command(JointCommand.springs(sim.time, robot.stance, 0.0, 1.0))
            sim.data.qvel[-1] += 3.0 * (tick == 7)
            sim.step(sim.period)
        return abs(sim.data.actuator_force).max()

    assert torque(True) < 1 < torque(False)


def test_set_points_move_on_for_a_short_while_with_no_answer(robot, config):
    supervisor, sim = Supervisor(robot, config, standing=True), Trial(robot).sim
    supervisor.admit(sim.sense())
    command = JointCommand.springs(0.0, robot.stance, 100.0, 1.0)
    command.velocity[:] = 0.5
    sim.command(supervisor.filter(command))
    moves = []
    for _ in range(20):
        sim.step(sim.period)
        supervisor.admit(sim.sense())
        moves.append((supervisor.reflex().position - robot.stance)[0])
    assert moves == pytest.approx(0.5 * np.minimum(0.002 * np.arange(1, 21), 0.02))


@pytest.mark.slow
def test_the_summary_and_the_report_count_each_stall(capsys, tmp_path):
    stalls = "--set=sim.stall=0.04", "--set=sim.stall_interval=0.6"
    status, summary, _ = run(capsys, "walk", "--duration=2", *stalls, "--out", tmp_path)
    assert (status, summary["stalls"]) == (0, 3)
    assert summary["longest_stall"] == pytest.approx(0.042, abs=0.003)
    assert "3, the longest of 4" in (tmp_path / "report.html").read_text()
