"""Walking as a Gymnasium environment."""

from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box

from surefoot.control.policy.network import Floats
from surefoot.control.policy.observer import Observer
from surefoot.core.errors import InputError
from surefoot.core.signals import Array
from surefoot.robot.model.robot import Robot, expect_robot
from surefoot.robot.sections.loop import ControlConfig
from surefoot.tools.learning.config import RATE, TrainingConfig, interface_of
from surefoot.tools.learning.curriculum import LEVELS, Difficulty, Script
from surefoot.tools.learning.rewards import TERMS, RewardFunction
from surefoot.tools.learning.worlds import draw_world, substeps

_WORLD_LIFE = 15_000  # [steps] building one takes as long as some hundreds
_ON_PACE = 0.7  # the least share of the commanded way, in a successful episode
_LARGEST = 1000.0  # of an observation's values, in SI units


class WalkEnv(gymnasium.Env[Floats, Floats]):
    """A robot under random commands and pushes, whose legs take joint targets at 50 Hz.

    `config` overrides the parameters of training, as `{"reward.effort": 4}`. `level` goes from 0
    to 10, and counts from the next episode on. The last `info` of an episode has its `level`, its
    `length`, whether it was a success as `is_success`, and the sum of each weighted reward term
    in `rewards`.
    """

    def __init__(
        self, robot: Robot, *, config: Mapping[str, Any] | None = None, level: int = LEVELS
    ) -> None:
        self._robot, self.level = expect_robot(robot), level
        self._config = TrainingConfig.for_robot(robot, config)
        self._interface = interface_of(robot, self._config.policy)
        self._observer = Observer(robot, self._interface, ControlConfig().policy_haste)
        self._substeps, self._age = substeps(self._config.environment), 0
        self._seen: Floats
        self._level: int | None = None  # of the episode under way
        self.observation_space = Box(-_LARGEST, _LARGEST, (self._interface.size,), np.float32)
        self.action_space = Box(-1.0, 1.0, (len(self._interface.driven),), np.float32)

    @property
    def interface_json(self) -> str:
        """The JSON that makes an ONNX file a policy, as its metadata "surefoot"."""
        return self._interface.model_dump_json()

    @property
    def truth(self) -> Array:
        """What a critic may see beyond the observation. Its layout may change between releases."""
        return self._rewards.truth.copy()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        """Start in the stance. A seed or a new level draws a new world, as does a long life."""
        super().reset(seed=seed)
        if self.level not in range(LEVELS + 1):
            raise InputError(f"level: should be from 0 to {LEVELS}, not {self.level!r}")
        rng, config = self.np_random, self._config
        anew = seed is not None or self._age >= _WORLD_LIFE or self.level != self._level
        self._level, difficulty = self.level, Difficulty.at(self.level)
        self._observer.reset()
        if anew:
            self._engine, self._sim = draw_world(self._robot, config, difficulty, rng)
            self._rewards = RewardFunction(self._robot, config, self._engine, self._observer)
            self._age = 0
        self._sim.reset()
        self._rewards.reset()
        self._sums, self._length = np.zeros(len(TERMS)), 0
        self._script = Script(self._interface, config.environment, difficulty, rng)
        return self._observe(), {}

    def step(self, action: Floats) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        """An episode is terminated by a fall, and truncated by its length."""
        if self._level is None:
            raise gymnasium.error.ResetNeeded("call reset before step")
        sim, rewards, action = self._sim, self._rewards, np.asarray(action, np.float32)
        if action.shape != self.action_space.shape or not action.dot(action) < np.inf:
            raise InputError(f"action: should be {len(self._observer.driven)} finite numbers")
        if self._fresh:
            sim.command(self._observer.command(sim.time, action))
        sim.step(sim.period)
        reward, fell = rewards.reward(sim.time < self._script.recovered_at), rewards.fell
        self._sums += rewards.terms
        self._age, self._length = self._age + 1, self._length + 1
        timed_out = not fell and self._length >= self._config.environment.episode * RATE
        info = self._episode_info() if fell or timed_out else {}
        return self._observe(), reward, fell, timed_out, info

    def _observe(self) -> Floats:
        """In place of a lost sample the policy sees the one before, and its action is dropped."""
        sensors, wanted = self._sim.sense(), self._script.play(self._engine)
        self._fresh = sensors is not None
        if sensors:
            dcm = self._rewards.dcm_from(self._observer.clock.side.other)  # in use, an estimate
            self._seen = self._observer.observe(sensors, wanted, dcm)
        return self._seen.copy()

    def _episode_info(self) -> dict[str, Any]:
        return {
            "level": self._level,
            "length": self._length,
            "is_success": self._rewards.pace > _ON_PACE and not self._rewards.fell,
            "rewards": dict(zip(TERMS, (self._sums * self._rewards.weights).tolist(), strict=True)),
        }
