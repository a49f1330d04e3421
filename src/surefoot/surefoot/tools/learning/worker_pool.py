"""The worker pool: processes that simulate, one for each core. They need no PyTorch."""

import multiprocessing
import signal
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from typing import Any

import numpy as np

from surefoot.control.policy.network import Floats, Network
from surefoot.core.errors import InputError, RunError
from surefoot.robot.model.robot import load_quietly
from surefoot.tools.learning.config import TrainingConfig
from surefoot.tools.learning.dagger_labels import DaggerLabels, Teacher
from surefoot.tools.learning.environment import WalkEnv


class _Worker:
    """One process's work. Each observation that it returns is followed by the truth."""

    def __init__(self, source: str, settings: Mapping[str, Any]) -> None:
        self._robot, self._settings = load_quietly(source), settings
        self._envs: list[WalkEnv] = []

    def teach(self, seconds: float, student: bytes | None, share: float, seed: int) -> DaggerLabels:
        policy = Network(student, "the student") if student else None
        teacher = Teacher(self._robot, TrainingConfig.for_robot(self._robot, self._settings))
        return teacher.teach(seconds, policy, share, seed)

    def reset(self, seeds: Sequence[int], level: int) -> Floats:
        self._envs = [WalkEnv(self._robot, config=self._settings, level=level) for _ in seeds]
        pairs = zip(self._envs, seeds, strict=True)
        return np.array([_with_truth(env.reset(seed=seed)[0], env) for env, seed in pairs])

    def step(self, actions: Floats, level: int) -> tuple[Floats, Floats, list[dict[str, Any]]]:
        """An episode that ends has an info as Stable-Baselines3 takes it, and the next begins."""
        observations, rewards, infos = [], [], []
        for env, action in zip(self._envs, actions, strict=True):
            seen, reward, _, timed_out, info = env.step(action)
            if info:
                info["terminal_observation"] = _with_truth(seen, env)
                info["TimeLimit.truncated"], env.level = timed_out, level
                seen, _ = env.reset()
            observations.append(_with_truth(seen, env))
            rewards.append(reward)
            infos.append(info)
        return np.array(observations), np.array(rewards, np.float32), infos


def _with_truth(observation: Floats, env: WalkEnv) -> Floats:
    return np.concatenate([observation, env.truth], dtype=np.float32)


def _serve(pipe: Connection, source: str, settings: Mapping[str, Any]) -> None:
    """It ends as the pipe closes, and so also when its parent is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    worker = _Worker(source, settings)
    with suppress(EOFError, ConnectionError):
        while True:
            method, arguments = pipe.recv()
            try:
                pipe.send(getattr(worker, method)(*arguments))
            except InputError as error:
                pipe.send(error)


class WorkerPool:
    def __init__(self, pipes: Sequence[Connection]) -> None:
        self._pipes = pipes

    def __len__(self) -> int:
        return len(self._pipes)

    def call(self, method: str, arguments: Sequence[tuple[Any, ...]]) -> list[Any]:
        """Have each process call a method of its `_Worker`, with arguments of its own."""
        try:
            for pipe, own in zip(self._pipes, arguments, strict=True):
                pipe.send((method, own))
            answers = [pipe.recv() for pipe in self._pipes]
        except (EOFError, ConnectionError):
            raise RunError("a worker process died; with too little memory, lower --jobs") from None
        for answer in answers:
            if isinstance(answer, InputError):
                raise answer
        return answers


@contextmanager
def start_workers(jobs: int, source: str, settings: Mapping[str, Any]) -> Iterator[WorkerPool]:
    context, pipes, processes = multiprocessing.get_context("spawn"), [], []
    try:
        for _ in range(jobs):
            ours, theirs = context.Pipe()
            process = context.Process(target=_serve, args=(theirs, source, settings), daemon=True)
            process.start()
            theirs.close()
            pipes.append(ours)
            processes.append(process)
        yield WorkerPool(pipes)
    finally:
        for process in processes:
            process.kill()
            process.join()
