"""A whole training, which leaves its files in a folder as it goes."""

import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

from surefoot.core.files import atomic
from surefoot.robot.model.robot import Robot
from surefoot.tools.learning import checkpoint
from surefoot.tools.learning.checkpoint import Arrays, Progress
from surefoot.tools.learning.config import TrainingConfig, interface_of
from surefoot.tools.learning.curriculum import Difficulty
from surefoot.tools.learning.curves import curves
from surefoot.tools.learning.dagger_labels import TAUGHT
from surefoot.tools.learning.export import export
from surefoot.tools.learning.imitation import imitate
from surefoot.tools.learning.networks import Actor
from surefoot.tools.learning.reinforcement import Reinforcement
from surefoot.tools.learning.worker_pool import WorkerPool, start_workers

FILES = {
    "policy": "policy.onnx",
    "imitation": "imitation.onnx",
    "curves": "curves.png",
    "checkpoint": checkpoint.FILE_NAME,
}


class Training:
    """`progress` grows as it goes, and `tell` is called after each round and update."""

    def __init__(
        self, robot: Robot, progress: Progress, folder: Path, tell: Callable[[], object]
    ) -> None:
        self._robot, self._progress, self._folder, self._tell = robot, progress, folder, tell
        self._config = TrainingConfig.for_robot(robot, progress.settings, str(folder))
        self._interface = interface_of(robot, self._config.policy)
        torch.manual_seed(progress.seed)
        self._actor = Actor(robot, self._interface)

    def run(self, jobs: int, arrays: Arrays) -> None:
        """With no `arrays` from a checkpoint, it starts at the imitation."""
        progress, config = self._progress, self._config
        jobs = min(jobs, config.ppo.environments)
        # Its threads wait for each other by spinning: 18 times slower beside one busy program.
        torch.set_num_threads(1)
        spent = (progress.updates or progress.rounds or [{}])[-1].get("wall_time", 0.0)
        self._started = time.monotonic() - spent
        with start_workers(jobs, self._robot.source, progress.settings) as pool:
            if not arrays:
                checkpoint.save(self._folder, progress)
                self._imitate(pool)
            last = progress.updates[-1] if progress.updates else {}
            ppo = Reinforcement(self._actor, self._interface, config.ppo, pool, progress.seed, last)
            if arrays:
                checkpoint.restore(ppo.networks, arrays, str(self._folder))
            self._reinforce(ppo)

    def _imitate(self, pool: WorkerPool) -> None:
        config, seed = self._config.imitation, self._progress.seed
        for figures in imitate(self._actor, self._interface, config, pool, seed):
            self._note(self._progress.rounds, figures)
        self._write_policy(FILES["imitation"], TAUGHT)

    def _reinforce(self, ppo: Reinforcement) -> None:
        saved_at = -math.inf
        try:
            while not ppo.done:
                if time.monotonic() > saved_at + self._config.ppo.saving_period:
                    self._save(ppo)
                    saved_at = time.monotonic()
                self._note(self._progress.updates, ppo.update())
        except KeyboardInterrupt:
            self._save(ppo)
            raise
        self._save(ppo)

    def _note(self, rows: list[dict[str, Any]], figures: dict[str, Any]) -> None:
        rows.append(figures | {"wall_time": time.monotonic() - self._started})
        self._tell()

    def _save(self, ppo: Reinforcement) -> None:
        checkpoint.save(self._folder, self._progress, ppo.networks)
        updates = self._progress.updates
        self._write_policy(FILES["policy"], Difficulty.at(updates[-1]["level"] if updates else 0))
        with atomic(self._folder / FILES["curves"]) as partial:
            curves(self._progress.rounds, self._progress.updates).savefig(partial)

    def _write_policy(self, name: str, practised: Difficulty) -> None:
        """Its file takes no faster commands than it has practised."""
        progress, interface = self._progress, practised.commands_of(self._interface)
        training = {"seed": progress.seed, "steps": progress.steps, "settings": progress.settings}
        content = export(self._actor, interface.model_copy(update={"training": training}))
        with atomic(self._folder / name) as partial:
            partial.write_bytes(content)
