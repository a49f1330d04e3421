"""Making the plant that `sim.plant` names, with its flaws, or refusing what it cannot do."""

import functools
import logging
from collections.abc import Mapping
from dataclasses import replace
from pkgutil import resolve_name
from typing import Any

from surefoot.core.errors import InputError, PluginError, some, unknown
from surefoot.core.parameters import Schema, configure
from surefoot.core.plugin_loader import make_plugin
from surefoot.robot.model.robot import Robot, expect_robot
from surefoot.sim.checked import Checked
from surefoot.sim.config import ENGINES, UP_TO, CameraConfig, SimConfig
from surefoot.sim.flaws import FLAWS, with_flaws
from surefoot.sim.plant import Conditions, Plant

_log = logging.getLogger(__name__)


class _Settings(Schema):
    sim: SimConfig


def make_plant(
    robot: Robot,
    period: float,
    *,
    config: Mapping[str, Any] | None = None,
    seed: int = 0,
    camera: bool = False,
) -> Plant:
    """Return a plant at time zero on flat ground, within its flaws.

    `config` overrides the parameters of `sim`, as `{"sim.plant": MyPlant, "sim.jitter": 0.002}`.
    With `camera`, its `look` gives depth clouds.
    """
    sim = configure(_Settings, config or {}, "config").sim
    return assemble(
        expect_robot(robot),
        period,
        Conditions(sim, seed, camera=CameraConfig() if camera else None),
    )


def assemble(robot: Robot, period: float, conditions: Conditions) -> Plant:
    check_parameters(config := conditions.sim)
    plant = make_plugin(kind := plant_class(config), robot, period)
    if omitted := left_out(config):
        _warn_once(f"sim.preset: {kind.__name__} leaves out these of `field`: {', '.join(omitted)}")
    defaults = {name: SimConfig.model_fields[name].default for name in omitted}
    physics = config.drawn(conditions.seed).model_copy(update=defaults)
    plant.build(replace(conditions, sim=physics))
    if config.plant not in ENGINES:
        plant = Checked(plant)
        if 0 < config.jitter <= plant.physics_step / 2:
            step = f"{kind.__name__}'s physics_step, {plant.physics_step:g} s"
            raise InputError(f"sim.jitter: has no effect unless it is over half of {step}")
    plant.reset()
    return with_flaws(plant, config, conditions.seed)


def plant_class(config: SimConfig) -> type[Plant]:
    given = ENGINES.get(config.plant, config.plant)
    return given if isinstance(given, type) else resolve_name(given)


def require(config: SimConfig, method: str, purpose: str) -> None:
    """Refuse a plant that leaves out one of the optional methods."""
    if getattr(kind := plant_class(config), method) is getattr(Plant, method):
        raise kind.lacks(method, purpose)


def require_honoured(config: SimConfig, names: list[str]) -> None:
    kind = plant_class(config)
    if isinstance(kind.honours, str):
        raise PluginError(f'{kind.__name__}.honours: should be a tuple, as ("{kind.honours}",)')
    for name in set(kind.honours) - set(known := ("scene", *SimConfig.model_fields)):
        raise PluginError(f"{kind.__name__}.honours: {unknown('parameter', name, known)}")
    if ignored := [name for name in names if name.removeprefix("sim.") not in kind.honours]:
        raise InputError(f"sim.plant: {kind.__name__} does not honour {some(ignored)}")


def check_parameters(config: SimConfig) -> None:
    """Refuse a physical parameter that is off its default, unless the plant honours it.

    What the preset `field` sets is left out instead.
    """
    excused = left_out(config)
    require_honoured(config, [f"sim.{name}" for name in _physics(config) if name not in excused])


def left_out(config: SimConfig) -> list[str]:
    """Return the parameters that the preset `field` sets, and which the plant does not honour."""
    if config.preset != "field":
        return []
    honours, preset = plant_class(config).honours, SimConfig(preset="field")
    return [
        name
        for name, keys in _physics(config).items()
        if name not in honours and all(getattr(config, k) == getattr(preset, k) for k in keys)
    ]


def _physics(config: SimConfig) -> dict[str, list[str]]:
    """Return what is off its default and is no flaw, each with the keys that set its range."""
    changed: dict[str, list[str]] = {}
    for key in config.model_dump(exclude_defaults=True, exclude={"plant", "preset"}):
        if (name := key.removesuffix(UP_TO)) not in FLAWS:
            changed.setdefault(name, []).append(key)
    return changed


@functools.cache
def _warn_once(text: str) -> None:
    _log.warning("%s", text)
