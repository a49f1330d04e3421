"""Domain randomisation: the simulated robots and grounds that a policy is trained on."""

import numpy as np

from surefoot.core.errors import InputError
from surefoot.robot.model.robot import Robot
from surefoot.robot.sections.loop import ControlConfig
from surefoot.sim.config import FIELD, PHYSICS_STEP, UP_TO, SimConfig, draw_gap
from surefoot.sim.flaws import with_flaws
from surefoot.sim.mujoco.plant import MujocoPlant
from surefoot.sim.plant import Conditions, Plant
from surefoot.sim.scenes.scene import FLAT, Piece, Relief, Scene
from surefoot.tools.learning.config import RATE, EnvironmentConfig, TrainingConfig
from surefoot.tools.learning.curriculum import Difficulty

_STANDARD, _ROUGH = 0.2, 0.2  # shares of the worlds
# Together these make the physics twice as slow, so each is left out of a share of the worlds.
_COSTLY = "joint_friction", "joint_compliance", "sole_sink", "payload_sway"
_LEFT_OUT = 0.45
_FINE = "backlash", "servo_period"  # these are unstable with a longer physics step than usual
_BUMP, _KNOTS = 0.4, 101  # [leg lengths] between two random heights, and their number each way


def substeps(config: EnvironmentConfig) -> int:
    count = 1 / (RATE * config.physics_step)
    if abs(count - round(count)) > 1e-6:
        raise InputError(f"environment.physics_step: should divide {1 / RATE} s")
    return round(count)


def draw_world(
    robot: Robot, training: TrainingConfig, difficulty: Difficulty, rng: np.random.Generator
) -> tuple[MujocoPlant, Plant]:
    """Return the engine, and the same within its flaws. A tick is one step of the policy.

    A delay is rounded to physics steps at random, to keep its mean.
    """
    config = training.environment
    varied, step = config.randomize and rng.random() > _STANDARD, config.physics_step
    gap = _draw_conditions(training, difficulty, rng) if varied else training.sim
    delay = gap.lateness(ControlConfig().period) / step + (
        rng.random() if config.randomize else 0.5
    )
    most = difficulty.roughness * config.unevenness * (rng.random() < _ROUGH)
    scene = _rough(robot, most, rng) if most else FLAT
    left_out = dict.fromkeys(_FINE if step > PHYSICS_STEP else (), 0.0)
    gap = gap.model_copy(update={"delay": int(delay), "latency": 0.0, **left_out})
    seed = int(rng.integers(2**31))
    engine = MujocoPlant(robot, substeps(config) * step)
    engine.physics_step = step
    engine.build(Conditions(gap.drawn(seed), seed, scene))
    return engine, with_flaws(engine, gap, seed, tick=step)


def _draw_conditions(
    training: TrainingConfig, difficulty: Difficulty, rng: np.random.Generator
) -> SimConfig:
    """Either `field` or a draw of the reality gap. What the user has set in `sim` stays."""
    sim, config = training.sim, training.environment
    if rng.random() < config.field:
        own = {name.removesuffix(UP_TO) for name in sim.model_fields_set}
        drawn = {k: v for k, v in FIELD.items() if k.removesuffix(UP_TO) not in own}
    else:
        drawn = draw_gap(rng, sim, config.gap * difficulty.gap)
    left_out = [key for key in _COSTLY if rng.random() < _LEFT_OUT]
    kept = {k: v for k, v in drawn.items() if k.removesuffix(UP_TO) not in left_out}
    return sim.model_copy(update=kept)


def _rough(robot: Robot, most: float, rng: np.random.Generator) -> Scene:
    """Return a field that is level where the robot starts, on a floor at its lowest."""
    heights, middle = rng.uniform(-most, most, (_KNOTS, _KNOTS)), _KNOTS // 2
    heights[middle - 1 : middle + 2, middle - 1 : middle + 2] = 0.0
    side = _BUMP * robot.leg_length * (_KNOTS - 1)
    return Scene(-most, (Relief(Piece(center=(0, 0), size=(side, side)), heights),))
