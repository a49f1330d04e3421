"""What a benchmark measures, in a form that can be sent to another process or machine."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID, uuid4

from surefoot.robot.model.robot import Robot, load_quietly
from surefoot.tools.runs.drive import Drive
from surefoot.tools.runs.setup import RunConfig, run_config

_SETTLING = 3.5  # [s] from the end of the ramp to steady walking
_RUNNING = 1.3  # times as long as a walk, that a run takes to gain speed


@dataclass(frozen=True)
class Subject:
    """A robot by its source, which each worker loads once."""

    source: str
    settings: Mapping[str, Any] = field(default_factory=dict, hash=False)
    seed: int = 0
    token: UUID = field(default_factory=uuid4)  # a worker may outlive a run, and the file change

    @property
    def robot(self) -> Robot:
        return _load(self.source, self.token)

    @property
    def config(self) -> RunConfig:
        return run_config(self.robot, self.settings, "--set")

    @property
    def run_up(self) -> float:
        """The time from a command to steady walking [s]."""
        config = self.config
        ramps = 1 + _RUNNING * (config.top_speed / config.planner.max_forward - 1)
        return ramps * config.planner.ramp_time + _SETTLING

    def drive(self, settings: Mapping[str, Any] | None = None) -> Drive:
        return Drive(self.robot, {**self.settings, **(settings or {})}, self.seed)


@functools.lru_cache(maxsize=16)
def _load(source: str, token: UUID) -> Robot:
    return load_quietly(source)
