"""`surefoot compare`."""

from argparse import Namespace
from typing import Any

from surefoot.cli import tell
from surefoot.cli.shared import new_folder
from surefoot.cli.table import table
from surefoot.core.files import atomic, make_folder
from surefoot.tools.analysis.comparison import compare, comparison_figure
from surefoot.tools.analysis.walk import read_walks

_FEET = {
    "real less sim": ("name", "s"),
    "stances": ("stances", "d"),
    "heel strike ms": ("strike", "+.1f"),
    "toe-off ms": ("off", "+.1f"),
    "stance ms": ("stance", "+.1f"),
    "force, RMS N": ("force_error", ".1f"),
}
_SIDE_BY_SIDE = {"": ("name", "s"), "sim": ("sim", ".1f"), "real": ("real", ".1f")}
_FIGURES = {
    "leg_clearance": ("gap between the passing soles, mm", 1e3),
    "sway": ("sideways sway of the CoM, mm", 1e3),
    "jerk": ("jerk of the IMU, RMS, m/s³", 1),
    "foot_error": ("error of a swinging foot, RMS, mm", 1e3),
    "dcm_error": ("error of the capture point, RMS, mm", 1e3),
    "payload": ("payload as estimated, kg", 1),
}


def main(arguments: Namespace) -> int:
    paths = arguments.sim, arguments.real
    result = compare(*read_walks(paths, arguments.columns, arguments.rate, arguments.threshold))
    make_folder(folder := arguments.out or new_folder())
    with atomic(plot := folder / "compare.png") as partial:
        comparison_figure(result).savefig(partial, dpi=110)
    tell(arguments, result | {"plot": plot}, _text(result), f"plot: {plot}")
    return 0


def _text(result: dict[str, Any]) -> str:
    times = "strike", "off", "stance"
    feet = [foot | {key: 1e3 * foot[key] for key in times} for foot in result["feet"]]
    timing = f"{1e3 * result['timing_error']:.1f} ms, aligned by {result['aligned_by']}"
    parts = [f"{table(_FEET, feet)}\ntiming error: {timing}"]
    if figures := result["figures"]:
        rows = [
            {"name": name, **{run: scale * value for run, value in figures[key].items()}}
            for key, (name, scale) in _FIGURES.items()
            if key in figures
        ]
        parts.append(table(_SIDE_BY_SIDE, rows))
    advice = [
        f"{each['finding']}. {each['setting']}: {each['change']}" for each in result["advice"]
    ]
    closing = (
        "`sim` settings make the simulator more like the robot; the others are the controller's.\n"
        "These are rules of thumb. `surefoot identify` fits `sim` and `plant` to the real log."
    )
    parts.append("\n".join([*advice, closing]) if advice else "Nothing calls for a change.")
    return "\n\n".join(parts)
