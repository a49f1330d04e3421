"""The environments of a worker pool, as one vector environment for Stable-Baselines3.

Its own `SubprocVecEnv` takes a process and a message for each, which costs more than the physics.
"""

from typing import Any

import numpy as np
from gymnasium.spaces import Box
from stable_baselines3.common.vec_env import VecEnv

from surefoot.control.policy.interface import Interface
from surefoot.control.policy.network import Floats
from surefoot.tools.learning.curriculum import Curriculum
from surefoot.tools.learning.rewards import TRUTH_SCALES
from surefoot.tools.learning.worker_pool import WorkerPool


class VectorEnvironment(VecEnv):
    """`episodes` gathers the last info of each episode, until the caller empties it."""

    def __init__(
        self, pool: WorkerPool, count: int, interface: Interface, curriculum: Curriculum
    ) -> None:
        self._pool, self._curriculum, self.render_mode = pool, curriculum, None
        self.episodes: list[dict[str, Any]] = []
        seen = Box(-np.inf, np.inf, (interface.size + len(TRUTH_SCALES),), np.float32)
        super().__init__(count, seen, Box(-1.0, 1.0, (len(interface.driven),), np.float32))

    def reset(self) -> Floats:
        shares = np.array_split(np.array(self._seeds), len(self._pool))
        level = self._curriculum.level
        return np.concatenate(self._pool.call("reset", [(each.tolist(), level) for each in shares]))

    def step_async(self, actions: Floats) -> None:
        self._actions = np.array_split(actions, len(self._pool))

    def step_wait(self) -> Any:
        level = self._curriculum.level
        answers = self._pool.call("step", [(each, level) for each in self._actions])
        seen, rewards, shares = zip(*answers, strict=True)
        infos = [info for share in shares for info in share]
        for info in filter(None, infos):
            self._curriculum.record(info["level"], info["length"], info["is_success"])
            self.episodes.append(info)
        ended = np.array([bool(info) for info in infos])
        return np.concatenate(seen), np.concatenate(rewards), ended, infos

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self, attr_name)] * self.num_envs

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        return [False] * self.num_envs

    def set_attr(self, *arguments: Any, **options: Any) -> Any:
        raise NotImplementedError("the environments are in other processes")

    env_method = set_attr

    def close(self) -> None:
        """Do nothing: whoever started the worker pool stops it."""
