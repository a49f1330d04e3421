"""How a real walk differs from a simulated one, and what to do about it."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from surefoot.analysis.alignment import shifts
from surefoot.analysis.walk import CYCLE, Walk, rms
from surefoot.runs.figures import BLUE, ORANGE, legend, new_figure

_NOTABLE_TIME = 0.004  # [s]
_NOTABLE_RATIO = 1.3
_NOTABLE_CLEARANCE = 0.1  # share of the simulated one
_NOTABLE_MASS = 0.03  # share of the force in stance

Advice = tuple[str, str, str]  # a finding, a setting, and how to change that
_IF_GROWN: dict[str, Advice] = {
    "foot_error": ("a swinging foot strays", "plant.joint_friction", "raise to the true one"),
    "sway": ("it sways more", "gait.step_time", "lower it"),
    "dcm_error": ("it keeps less to its pattern", "plant.payload", "set it, and its place"),
    "jerk": (
        "it shakes more",
        "plant.delay",
        "raise to the true one, or lower whole_body.swing_bandwidth",
    ),
}


def compare(sim: Walk, real: Walk) -> dict[str, Any]:
    """Differences are real less simulated, in SI units, and means over the stances.

    `timing_error` is the RMS of those of each foot's strike and toe-off.
    """
    later = shifts(sim.feet, real.feet)
    cycles = [(sim.cycle(foot), real.cycle(foot)) for foot in range(len(later))]
    feet = [
        {
            "name": sim.feet[foot].events.force.name,
            "stances": len(each.stances),
            "strike": float(each.strikes.mean()),
            "off": float(each.offs.mean()),
            "stance": float(each.stances.mean()),
            "force_error": rms(real_cycle - sim_cycle),
            "landing_force": {"sim": sim.landing_force(foot), "real": real.landing_force(foot)},
            "cycle": {"sim": sim_cycle.tolist(), "real": real_cycle.tolist()},
        }
        for foot, (each, (sim_cycle, real_cycle)) in enumerate(zip(later, cycles, strict=True))
    ]
    events = np.array([(foot["strike"], foot["off"]) for foot in feet])
    figures = {
        key: {"sim": sim.figures[key], "real": real.figures[key]}
        for key in sim.figures
        if key in real.figures
    }
    planned = all(foot.planned is not None for foot in sim.feet + real.feet)
    return {
        "aligned_by": "plan" if planned else "mid-stance",
        "timing_error": rms(events),
        "feet": feet,
        "figures": figures,
        "advice": [{"finding": f, "setting": s, "change": c} for f, s, c in _advice(feet, figures)],
    }


def comparison_figure(result: dict[str, Any]) -> Figure:
    figure, rows = new_figure(len(result["feet"]), 1 + 2.2 * len(result["feet"]))
    for axes, foot in zip(rows, result["feet"], strict=True):
        for run, colour in (("sim", BLUE), ("real", ORANGE)):
            axes.plot(100 * CYCLE, foot["cycle"][run], color=colour, label=run)
        axes.set_ylabel(f"{foot['name']}: vertical force", parse_math=False)
    rows[-1].set_xlabel("gait cycle, from heel strike [%]")
    legend(rows[0])
    return figure


def _advice(feet: list[dict[str, Any]], figures: dict[str, Any]) -> Iterator[Advice]:
    yield from _on_timing(
        *(float(np.mean([foot[key] for foot in feet])) for key in ("strike", "off"))
    )
    sim, real = (sum(np.mean(foot["cycle"][run]) for foot in feet) for run in ("sim", "real"))
    if abs(extra := real / sim - 1) > _NOTABLE_MASS:
        setting = "sim.payload" if extra > 0 else "sim.mass_scale"
        yield f"the feet bear {extra:+.0%} of weight", setting, f"change by {extra:+.2f}"
    if any(_grown(foot["landing_force"]) for foot in feet):
        yield "the feet land harder", "gait.touchdown_speed", "lower it"
    if not figures:
        return
    gap = figures["leg_clearance"]
    if (lost := gap["sim"] - gap["real"]) > _NOTABLE_CLEARANCE * abs(gap["sim"]):
        change = f"raise by {lost:.3f}, or else gait.leg_clearance"
        yield f"the legs pass {1e3 * lost:.0f} mm closer", "plant.hip_sag", change
    yield from (advice for key, advice in _IF_GROWN.items() if _grown(figures[key]))


def _on_timing(strike: float, off: float) -> Iterator[Advice]:
    if strike < -_NOTABLE_TIME:
        change = "raise it or plant.joint_compliance, or lower gait.touchdown_depth"
        yield f"the heel lands {-1e3 * strike:.0f} ms early", "plant.hip_sag", change
    elif strike > _NOTABLE_TIME >= off:
        yield f"the heel lands {1e3 * strike:.0f} ms late", "gait.touchdown_depth", "raise it"
    if off > _NOTABLE_TIME:
        change = "raise to the true one; with soft soles, raise gait.swing_height"
        yield f"the toe leaves {1e3 * off:.0f} ms late", "plant.delay", change


def _grown(pair: dict[str, float]) -> bool:
    return pair["real"] > _NOTABLE_RATIO * pair["sim"]
