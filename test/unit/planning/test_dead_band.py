"""The way to a goal, for a policy that does just as it is told unless that is too little."""

from dataclasses import replace

import numpy as np
import pytest

from surefoot.core.poses import Pose, compose, travel
from surefoot.core.signals import Footstep, GaitStatus, Phase, Side
from surefoot.planning.footsteps.planner import FootstepPlanner


def walked(robot, config, least):
    """Return where it ends, and why it gave up, if it did."""
    planner, body, velocity = FootstepPlanner(robot, config), Pose(), np.zeros(3)
    planner.go_to(1, 0, 0)
    for count in range(1, 80):
        feet = tuple(compose(body, Pose(side.outward(0.5j * robot.gait_width))) for side in Side)
        status = replace(
            GaitStatus.standing(count * config.gait.step_time, feet),
            phase=Phase.SINGLE_SUPPORT,
            step_count=count,
            step=Footstep(side := Side(count % 2), feet[side], velocity),
            settled=False,
            learned=True,
        )
        steps = planner.update(status).steps
        velocity = steps[0].velocity if steps else np.zeros(3)
        if np.linalg.norm(velocity) > least:
            body = compose(body, travel(velocity, config.gait.step_time))
    return body.xy, str(planner.failure or "")


def test_the_commands_grow_until_it_gets_there(robot, config, monkeypatch):
    tolerant = config.planner.model_copy(update={"goal_tolerance": 0.08})
    config = config.model_copy(update={"planner": tolerant})
    assert walked(robot, config, 0.3) == (pytest.approx(1, abs=0.08), "")
    monkeypatch.setattr("surefoot.planning.footsteps.dead_band._MOST", 1.0)
    assert walked(robot, config, 0.3)[1]


def test_one_that_never_steps_gives_the_goal_up(robot, config):
    assert walked(robot, config, 9) == (0, "the policy takes no step, 1.00 m from the goal")
