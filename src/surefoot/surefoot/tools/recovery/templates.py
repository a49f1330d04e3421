"""The ways in which people get up, as sketches for a search to start from."""

from typing import NamedTuple

import numpy as np

from surefoot.core.signals import Array
from surefoot.robot.model.anatomy import Flexion, flexed
from surefoot.tools.recovery.crouches import Crouches
from surefoot.tools.recovery.reach import Reach
from surefoot.tools.recovery.sketch import Sketch

_FULLY = 9.0  # [rad] which any limit cuts short
_RISING = 2.5  # [1/ω] of each half of the rise from the crouch


class _Stage(NamedTuple):
    """Flexions from the stance [rad], how far the arms are swung forward, and a time [1/ω]."""

    hip: float
    knee: float
    arms: float
    time: float


# Onto hands and toes, the knees to the chest, and then the hands push the body onto its heels.
_ON_ALL_FOURS = (
    _Stage(1.8, 0.0, 2.4, 3.5),
    _Stage(1.8, _FULLY, 1.2, 4.0),
    _Stage(1.8, _FULLY, 1.7, 2.0),
)
# Onto the hands behind the back, the feet under the seat, and then the hands push off.
_FROM_SITTING = (
    _Stage(0.8, 0.0, -1.2, 3.5),
    _Stage(0.8, _FULLY, -0.6, 4.0),
    _Stage(0.3, _FULLY, -0.9, 2.5),
)
# The feet under the seat, the hips up into a bridge, and then the hands push the knees forward.
_FROM_A_BRIDGE = (
    _Stage(0.0, _FULLY, -0.5, 4.0),
    _Stage(-0.7, _FULLY, -1.2, 4.0),
    _Stage(-0.7, 1.4, -1.5, 2.0),
)
_WAYS = {"front": (_ON_ALL_FOURS,), "back": (_FROM_SITTING, _FROM_A_BRIDGE)}
_SCATTER = 0.3  # [rad] of the stages, and the share of their times


def template(
    reach: Reach, crouches: Crouches, start: Array, side: str, rng: np.random.Generator
) -> Sketch:
    """Return one drawn at random about a usual way from that side."""
    freedom, robot = reach.freedom, reach.freedom.robot
    sketch = freedom.sketch_of(np.array([start]), np.zeros(0))
    for stage in _WAYS[side][rng.integers(len(_WAYS[side]))]:
        hip, knee, arms, waist, slower = _SCATTER * rng.normal(size=5)
        legs = Flexion(stage.hip + hip, stage.knee + knee, ankle=_FULLY)
        angles = freedom.angles(flexed(robot, legs, legs, waist))
        angles[reach.rows] = sketch.end[reach.rows]
        time = stage.time * np.exp(slower) / robot.omega
        sketch = sketch.then(reach.toward(stage.arms + arms, angles), time)
    crouch = crouches.balanced(sketch.end * rng.uniform(0.5, 1.0, len(sketch.end)))
    sketch = sketch.then(crouch, _RISING * rng.uniform(0.5, 1) / robot.omega, 0.3)
    sketch = sketch.then(crouches.balanced(crouch / 2), _RISING / robot.omega, 1.0)
    return freedom.timed(sketch.then(0 * crouch, _RISING / robot.omega, 1.0))
