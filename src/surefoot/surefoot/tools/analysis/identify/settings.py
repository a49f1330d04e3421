"""From a log to settings."""

from pathlib import Path
from typing import Any

import numpy as np

from surefoot.core.parameters import bounds
from surefoot.robot.model.drives import compliances
from surefoot.robot.model.robot import Robot
from surefoot.robot.sections.loop import PlantConfig
from surefoot.sim.config import SimConfig
from surefoot.tools.analysis.identify.compliance import fit_compliance
from surefoot.tools.analysis.identify.dynamics import fit_dynamics
from surefoot.tools.analysis.identify.lag import fit_lag
from surefoot.tools.analysis.identify.samples import read_stretch, smoothed

_WHOLE = 0.15  # [ticks] a delay this near a whole number has no jitter


def identify(path: Path, robot: Robot) -> dict[str, float]:
    """Return what was found, named as the simulator's parameters and within their bounds."""
    log = read_stretch(path)
    samples = smoothed(log)
    found = fit_lag(log, robot.leg_joints) | fit_compliance(robot, samples)
    bending = compliances(robot, found.get("joint_compliance", 0.0), found.get("hip_sag", 0.0))
    found |= fit_dynamics(robot, samples, bending)
    return {
        key: round(float(np.clip(value, *bounds(SimConfig.model_fields[key]))), 4)
        for key, value in found.items()
    }


def simulator_settings(found: dict[str, float], period: float) -> dict[str, Any]:
    """The IMU's tilt is left out, since the simulator would draw its direction."""
    ticks = int(found["delay"] + _WHOLE)
    late = found["delay"] - ticks
    timing = {"delay": ticks, "jitter": round(2 * late * period, 4) if late > _WHOLE else 0}
    return {f"sim.{key}": value for key, value in (found | timing).items() if key != "imu_tilt"}


def controller_settings(found: dict[str, float]) -> dict[str, Any]:
    """The links' scale is left to the estimate of the payload."""
    told = found | {"delay": round(found["delay"])}
    return {f"plant.{key}": told[key] for key in PlantConfig.model_fields if key in told}
