"""Making the plant that `sim.plant` names, with its flaws, or refusing what it cannot do."""

from collections.abc import Mapping
from dataclasses import replace
from pkgutil import resolve_name
from typing import Any

from surefoot.core.errors import InputError, PluginError, some, unknown, warn_once
from surefoot.core.parameters import Schema, configure
from surefoot.core.plugin_loader import make_plugin
from surefoot.robot.model.robot import Robot, expect_robot
from surefoot.sim.checked import Checked
from surefoot.sim.config import ENGINES, MODEL_PLANT, PHYSICS_STEP, UP_TO, CameraConfig, SimConfig
from surefoot.sim.flaws import FLAWS, with_flaws
from surefoot.sim.plant import Conditions, Plant
from surefoot.sim.rigid.plant import RigidPlant
from surefoot.sim.rigid.scenery import scenery
from surefoot.sim.scenes.scene import Scene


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


def assemble(robot: Robot, period: float, conditions: Conditions, lag: int = 0) -> Plant:
    """`lag` is the ticks by which the way to the controller already makes each command late."""
    check_parameters(config := conditions.sim)
    plant = make_plugin(kind := plant_class(config), robot, period, config)
    defaults = {name: SimConfig.model_fields[name].default for name in left_out(config)}
    physics = config.drawn(conditions.seed).model_copy(update=defaults)
    plant.build(replace(conditions, sim=physics))
    if config.plant not in ENGINES:
        plant = Checked(plant)
        if 0 < config.jitter <= plant.physics_step / 2:
            step = f"{kind.__name__}'s physics_step, {plant.physics_step:g} s"
            raise InputError(f"sim.jitter: has no effect unless it is over half of {step}")
    plant.reset()
    return with_flaws(plant, config.sooner(lag, plant.period), conditions.seed)


def plant_class(config: SimConfig) -> type[Plant]:
    if config.model and config.plant == "mujoco":
        return resolve_name(MODEL_PLANT)
    given = ENGINES.get(config.plant, config.plant)
    return given if isinstance(given, type) else resolve_name(given)


def require(config: SimConfig, method: str, purpose: str) -> None:
    """Refuse a plant that leaves out one of the optional methods."""
    if getattr(plant_class(config), method) is getattr(Plant, method):
        raise InputError(f"{_blame(config)} has no `{method}`, which {purpose} needs")


def require_engine(config: SimConfig) -> None:
    """Refuse an engine that is not installed, with the command that installs it."""
    if issubclass(kind := plant_class(config), RigidPlant):
        kind.require()


def check_world(robot: Robot, config: SimConfig) -> None:
    """Refuse a missing engine or a model that does not fit, before a run has left any file."""
    require_engine(config)
    if config.model and config.plant == "mujoco":
        assemble(robot, PHYSICS_STEP, Conditions(config))


def check_scene(config: SimConfig, scene: Scene) -> Scene:
    """Return the scene, unless it has a piece that the engine cannot build."""
    if issubclass(plant_class(config), RigidPlant):
        scenery(scene)
    return scene


def require_honoured(config: SimConfig, names: list[str]) -> None:
    kind = plant_class(config)
    if isinstance(kind.honours, str):
        raise PluginError(f'{kind.__name__}.honours: should be a tuple, as ("{kind.honours}",)')
    for name in set(kind.honours) - set(known := ("scene", *SimConfig.model_fields)):
        raise PluginError(f"{kind.__name__}.honours: {unknown('parameter', name, known)}")
    if ignored := [name for name in names if name.removeprefix("sim.") not in kind.honours]:
        raise InputError(f"{_blame(config)} does not honour {some(ignored)}")


def applies(config: SimConfig, setting: str) -> bool:
    """Whether a parameter, as "sim.friction", has any effect on the plant."""
    return setting.removeprefix("sim.") in (*FLAWS, *plant_class(config).honours)


def _blame(config: SimConfig) -> str:
    if config.model and config.plant == "mujoco":
        return "sim.model: a maker's model"
    return f"sim.plant: {plant_class(config).__name__}"


def check_parameters(config: SimConfig) -> None:
    """Refuse a physical parameter that is off its default, unless the plant honours it.

    What is `left_out` of a preset gets a warning instead.
    """
    excused = left_out(config)
    require_honoured(config, [f"sim.{name}" for name in _physics(config) if name not in excused])
    if excused:
        parts = f"these parts of `{config.preset}`: {', '.join(excused)}"
        warn_once(f"{_blame(config)} leaves out {parts}")


def left_out(config: SimConfig) -> list[str]:
    """Return the parameters that the preset sets, and which the plant does not honour.

    A user's own plant has to honour all of `harsh`.
    """
    if config.preset == "harsh" and config.plant not in ENGINES:
        return []
    honours, preset = plant_class(config).honours, SimConfig(preset=config.preset)
    return [
        name
        for name, keys in _physics(config).items()
        if name not in honours and all(getattr(config, k) == getattr(preset, k) for k in keys)
    ]


def _physics(config: SimConfig) -> dict[str, list[str]]:
    """Return what is off its default and is no flaw, each with the keys that set its range."""
    changed: dict[str, list[str]] = {}
    for key in config.model_dump(exclude_defaults=True, exclude={"plant", "preset"}):
        if (name := key.removesuffix(UP_TO)) not in FLAWS and "." not in key:  # a plant's own
            changed.setdefault(name, []).append(key)
    return changed
