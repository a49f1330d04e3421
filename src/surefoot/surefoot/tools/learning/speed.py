"""How fast the environment steps, beside the physics within it."""

import math
import time
from collections.abc import Callable
from typing import NamedTuple

import mujoco

from surefoot.control.policy.network import Floats
from surefoot.tools.learning.environment import WalkEnv

_WORLDS = 20
_STATE = mujoco.mjtState.mjSTATE_INTEGRATION


class Speed(NamedTuple):
    """In steps of the environment for each second of one core."""

    environment: float
    mujoco: float


def measure(env: WalkEnv, act: Callable[[Floats], Floats], steps: int, seed: int) -> Speed:
    """Bare MuJoCo repeats each step from the same state, in one call, with the motors' last inputs.

    The environment's time includes its resets, but neither the policy nor the building of a world.
    """
    whole, bare, each = 0.0, 0.0, math.ceil(steps / _WORLDS)
    for world in range(_WORLDS):
        seen, _ = env.reset(seed=seed + world)
        model, data = env._engine.model, env._engine.data
        twin = mujoco.MjData(model)
        for _ in range(each):
            action = act(seen)
            mujoco.mj_copyState(model, data, twin, _STATE)
            started = time.perf_counter()
            seen, *_, ended = env.step(action)
            whole += time.perf_counter() - started
            twin.ctrl, started = data.ctrl, time.perf_counter()
            mujoco.mj_step(model, twin, env._substeps)
            bare += time.perf_counter() - started
            if ended:
                started = time.perf_counter()
                seen, _ = env.reset()
                whole += time.perf_counter() - started
    return Speed(each * _WORLDS / whole, each * _WORLDS / bare)
