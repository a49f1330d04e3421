"""All that it takes to carry on with a training, as plain arrays in one file."""

import zipfile
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch
from pydantic import Field
from stable_baselines3.common.policies import BasePolicy

from surefoot.core.errors import InputError
from surefoot.core.files import atomic, parse_json
from surefoot.core.parameters import Schema, validate

FILE_NAME = "checkpoint.npz"
Arrays = dict[str, Any]


class Progress(Schema):
    """What is being trained, and the figures of each round of imitation and each update of PPO."""

    version: Literal[1, 2] = 2  # the networks of 1 count their angles from the crouch
    robot: str
    seed: int
    settings: dict[str, Any]
    rounds: list[dict[str, Any]] = Field(default_factory=list)
    updates: list[dict[str, Any]] = Field(default_factory=list)

    @property
    def steps(self) -> int:
        return self.updates[-1]["steps"] if self.updates else 0


def save(folder: Path, progress: Progress, networks: BasePolicy | None = None) -> None:
    arrays: Arrays = {"progress": np.frombuffer(progress.model_dump_json().encode(), np.uint8)}
    if networks:
        arrays |= {name: tensor.numpy() for name, tensor in networks.state_dict().items()}
        for number, moments in networks.optimizer.state_dict()["state"].items():
            arrays |= {f"adam/{number}/{key}": each.numpy() for key, each in moments.items()}
    with atomic(folder / FILE_NAME) as partial:
        np.savez(partial, **arrays)


def read(folder: Path) -> tuple[Progress, Arrays]:
    path = folder / FILE_NAME
    try:
        with np.load(path) as file:
            arrays = dict(file)
        text = arrays.pop("progress").tobytes()
    except FileNotFoundError:
        raise InputError(f"{folder}: holds no training, as it has no {FILE_NAME}") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except (ValueError, KeyError, EOFError, TypeError, zipfile.BadZipFile):
        raise InputError(f"{path}: damaged, or no checkpoint") from None
    progress = validate(Progress, parse_json(text, str(path)), str(path))
    if progress.version == 1:
        raise InputError(f"{path}: only the release that began it can go on; its policy still runs")
    return progress, arrays


def restore(networks: BasePolicy, arrays: Arrays, source: str) -> None:
    weights, optimizer = {}, networks.optimizer.state_dict()
    for name, array in arrays.items():
        if name.startswith("adam/"):
            _, number, key = name.split("/")
            optimizer["state"].setdefault(int(number), {})[key] = torch.from_numpy(array)
        else:
            weights[name] = torch.from_numpy(array)
    try:
        networks.load_state_dict(weights)
    except RuntimeError:
        raise InputError(f"{source}: its networks do not fit the robot as it is now") from None
    networks.optimizer.load_state_dict(optimizer)
