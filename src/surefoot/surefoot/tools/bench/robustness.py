"""How much of each departure from the model a walk bears, and how often it falls under many."""

import bisect
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from surefoot.core.parameters import validate
from surefoot.robot.sections.loop import PlantConfig
from surefoot.sim.config import SimConfig, draw_gap
from surefoot.tools.bench.subject import Subject
from surefoot.tools.runs.drive import Drive, FallError

_RUNGS = 31  # that a margin is sought among, in five bisections
_OFF_PACE = 0.25  # share of the command by which the speed may be off


class Effect(NamedTuple):
    """The parameter `sim.key` is tried from `first` to `last`, evenly or else in equal ratios."""

    key: str
    first: float
    last: float
    ratios: bool = False
    besides: Mapping[str, float] = {}

    @property
    def ladder(self) -> list[float]:
        rungs = (np.geomspace if self.ratios else np.linspace)(self.first, self.last, _RUNGS)
        return [float(f"{rung:.3g}") for rung in rungs]

    def settings(self, size: float) -> dict[str, float]:
        return {f"sim.{key}": value for key, value in {**self.besides, self.key: size}.items()}


EFFECTS = {
    "delay": Effect("delay", 2, 32),
    "bridge_springs": Effect("latency", 0.0, 0.03, besides={"bridge_springs": True}),
    "jitter": Effect("jitter", 0.002, 0.092),
    "torque_bandwidth": Effect("torque_bandwidth", 100, 2, ratios=True),
    "torque_droop": Effect("torque_droop", 0.1, 4, ratios=True),
    "joint_friction": Effect("joint_friction", 0.003, 0.3, ratios=True),
    "joint_damping": Effect("joint_damping", 0.01, 1, ratios=True),
    "joint_compliance": Effect("joint_compliance", 0.005, 0.5, ratios=True),
    "hip_sag": Effect("hip_sag", 0.005, 0.155),
    "sole_sink": Effect("sole_sink", 0.001, 0.016),
    "imu_tilt": Effect("imu_tilt", 0.005, 0.155),
    "gyro_bias": Effect("gyro_bias", 0.01, 1, ratios=True),
    "accelerometer_bias": Effect("accelerometer_bias", 0.05, 5, ratios=True),
    "heavier": Effect("mass_scale", 1.1, 2),
    "lighter": Effect("mass_scale", 0.95, 0.5),
    "link_mass_error": Effect("link_mass_error", 0.15, 0.9),
    "payload": Effect("payload", 0.05, 1.55),
    "swaying_payload": Effect("payload", 0.05, 1.55, besides={"payload_sway": 1.0}),
    "friction": Effect("friction", 0.65, 0.05),
}


@dataclass(frozen=True)
class Walk:
    """`speed` is the true one once settled [m/s], or None after a fall."""

    seed: int
    settings: dict[str, Any]
    fell: bool
    duration: float
    speed: float | None
    leg_contacts: int | None
    failure: str | None  # None if it kept up, kept its pace, and kept its legs apart


@dataclass(frozen=True)
class Straight:
    """A straight walk. A controller that is `told` gets those settings that it has a use for."""

    subject: Subject
    speed: float
    duration: float
    told: bool

    def walk(self, settings: Mapping[str, Any], seed: int) -> Walk:
        settings = {**self.subject.settings, **settings}
        drive = Drive(
            self.subject.robot, (_as_told(settings) if self.told else {}) | settings, seed
        )
        drive.controller.walk(self.speed, 0.0, 0.0)
        try:
            drive.run(min(self.subject.run_up, self.duration / 2))
            start, since = drive.position, drive.sim.time
            drive.run(self.duration - since)
        except FallError:
            return Walk(
                seed,
                settings,
                True,
                drive.sim.time,
                None,
                drive.truth.count("leg_contacts"),
                "fell",
            )
        speed, touches = (
            abs(drive.position - start) / (drive.sim.time - since),
            drive.truth.count("leg_contacts"),
        )
        off_pace = abs(speed / self.speed - 1) > _OFF_PACE
        failure = "off pace" if off_pace else "legs touched" if touches else None
        return Walk(seed, settings, False, drive.sim.time, speed, touches, failure)

    def seek_margin(self, effect: Effect, seeds: range) -> tuple[float | None, list[Walk]]:
        """Bisect for a size at which no seed's walk has a flaw, while at the next one does."""
        ladder, walks = effect.ladder, []

        def flawed(size: float) -> bool:
            for seed in seeds:
                walks.append(self.walk(effect.settings(size), seed))
                if walks[-1].failure:
                    return True
            return False

        borne = bisect.bisect(ladder, False, key=flawed)
        return ladder[borne - 1] if borne else None, walks


def random_mix(seed: int) -> dict[str, Any]:
    drawn = draw_gap(np.random.default_rng([seed, 4]), SimConfig(), 2)
    return {f"sim.{key}": value for key, value in drawn.items()}


def _as_told(settings: Mapping[str, Any]) -> dict[str, Any]:
    own = {key.removeprefix("sim."): v for key, v in settings.items() if key.startswith("sim.")}
    sim = validate(SimConfig, own, "--set")
    return {f"plant.{key}": getattr(sim, key) for key in PlantConfig.model_fields}
