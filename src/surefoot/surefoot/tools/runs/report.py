"""A run's summary in words, and its report as one HTML file."""

import base64
import io
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader
from matplotlib.figure import Figure

from surefoot.core.files import atomic
from surefoot.core.signals import Event, EventKind
from surefoot.io.log.events import GOT_UP
from surefoot.io.log.format import TICK_TIME
from surefoot.io.log.reader import Recording
from surefoot.sim.config import SimConfig
from surefoot.tools.runs import energy_plots, plots, terrain_plot
from surefoot.tools.runs.figures import mark_events
from surefoot.tools.runs.metrics import failed, had

_MOST_LISTED = 500  # events in a report; the summary has them all
_BLEMISHES = {EventKind.SELF_CONTACT: "touched itself", EventKind.BUMP: "bumped the scene"}


def verdict(summary: dict[str, Any]) -> str:
    if summary["fell"]:
        got_up = sum(event["text"] == GOT_UP for event in summary["events"])
        verb = "fell, and got up" if got_up >= had(summary, EventKind.FALL) > 0 else "fell"
    elif summary["fault"]:
        verb = "had a fault"
    elif summary["refusal"]:
        verb = "refused its command"
    elif had(summary, EventKind.DROPPED_GESTURE):
        verb = "dropped a gesture"
    elif had(summary, EventKind.MANIPULATION):
        verb = "gave up a target"
    elif summary["interrupted"]:
        verb = "was interrupted"
    elif summary["arrived"] is None:
        verb = "stayed upright"
    else:
        verb = "arrived" if summary["arrived"] else "did not arrive"
    blemishes = [text for kind, text in _BLEMISHES.items() if had(summary, kind)]
    if blemishes and not failed(summary):
        verb += f", but {' and '.join(blemishes)}"
    since = " since the last reset" * bool(had(summary, EventKind.RESET))
    figures = f"{summary['steps']} steps in {summary['duration']:.1f} s{since}"
    return f"{summary['robot']} {verb}: {figures}"


def facts(summary: dict[str, Any]) -> dict[str, str]:
    """Return the summary's figures in words, less those that do not apply."""
    x, y, _, yaw = summary["final_pose"]
    rows = {
        "final pose": f"x {_signed(x, 2)} m, y {_signed(y, 2)} m, "
        f"yaw {_signed(math.degrees(yaw), 1)}°",
        "off the goal": (error := summary["goal_error"])
        and f"{100 * error[0]:.1f} cm, {math.degrees(error[1]):.1f}°",
        "commanded": (commanded := summary["commanded_velocity"]) and _velocity(commanded),
        "mean velocity": _velocity(summary["mean_velocity"]),
        "cost of transport": (cost := summary["cost_of_transport"]) and f"{cost:.2f}",
        "torque squared": (squared := summary["mean_squared_torque"])
        and f"mean {squared:.0f} N²·m²",
        "gesture's error": (joints := summary.get("joint_error"))
        and f"{1000 * (summary['hand_error'] or 0):.1f} mm, {math.degrees(joints):.2f}° RMS",
        "energy": (energy := summary["energy"])
        and f"net motor work {_signed(energy['motor_work'], 1)} J, "
        f"residual {_signed(energy['residual'], 2)} J",
        "legs touched": (ticks := summary["leg_contacts"]) and f"{ticks} ticks",
        "bumped the scene": (ticks := summary["bumps"]) and f"{ticks} ticks",
        "QP fallbacks": (ticks := summary["qp_fallbacks"]) and f"{ticks} ticks",
        "speed": (factor := summary["real_time_factor"]) and f"{factor:.2f} × real time",
        "tick": (median := summary["tick_us_median"])
        and f"median {median:.0f} µs, p99 {summary['tick_us_p99']:.0f} µs",
        "stalls": (stalls := summary["stalls"])
        and f"{stalls}, the longest of {1000 * summary['longest_stall']:.0f} ms",
    }
    return {name: text for name, text in rows.items() if text}


def chronicle(summary: dict[str, Any], most: int) -> list[tuple[str, str]]:
    """Return the time and the words of so many events. Pushes and contacts give way to the rest."""
    events, minor = summary["events"], ("push", "self_contact", "bump")
    shown = sorted(sorted(range(len(events)), key=lambda i: events[i]["kind"] in minor)[:most])
    rows = [
        (f"at {event['time']:.2f} s", f"{event['kind'].replace('_', ' ')}: {event['text']}")
        for event in (events[index] for index in shown)
    ]
    return rows + [("", f"and {len(events) - most} more events")] * (len(events) > most)


def _velocity(velocity: list[float]) -> str:
    vx, vy, yaw_rate = (_signed(speed, 3) for speed in velocity)
    return f"vx {vx} m/s, vy {vy} m/s, yaw rate {yaw_rate} rad/s"


def _signed(value: float, digits: int) -> str:
    return f"{round(value, digits) + 0:.{digits}f}"  # adding 0 makes 0.0 of -0.0


def write_report(path: Path, recording: Recording, summary: dict[str, Any]) -> None:
    template = Environment(loader=PackageLoader("surefoot.tools.runs", "."), autoescape=True)
    page = template.get_template("report.html").render(
        verdict=verdict(summary),
        failed=failed(summary),
        events=chronicle(summary, _MOST_LISTED),
        facts=facts(summary),
        header=recording.header,
        simulated=recording.simulated,
        cut=bool(recording.header.scenario and not recording.outcome),
        sections=[
            (title, caption, _svg(figure, recording.events))
            for title, caption, figure in _sections(recording)
        ],
    )
    with atomic(path) as partial:
        partial.write_text(page, encoding="utf-8")


def _sections(log: Recording) -> Iterator[tuple[str, str, Figure]]:
    """Yield the title, the caption and the figure of each section that the log has topics for."""
    estimated = "state" in log.topics
    if estimated and log.maps:
        caption = (
            "The robot's own map, with unseen ground white and unfit ground shaded, and the steps "
            "as planned on it. Below, the height of each footfall."
        )
        yield "Terrain", caption, terrain_plot.terrain(log)
    if estimated:
        yield "Footsteps", "With the estimated CoM, ZMP and capture point.", plots.footsteps(log)
    yield "Speed", "Of the point between the soles, in its own frame.", plots.speed(log)
    if estimated and "motion_target" in log.topics:
        yield "Balance", "Estimated, against the pattern's ZMP.", plots.balance(log)
    if "gait_status" in log.topics and log.topics["gait_status"]["dcm_error"].any():
        yield "Capture point", "Estimated, less planned.", plots.capture_point_error(log)
    if "sensors" in log.topics and log.topics["sensors"]["joint_torques"].size:
        yield "Torques", "Measured at each joint, against its limit.", plots.torques(log)
    yield "Ground forces", "On each foot.", plots.ground_forces(log)
    yield from _energy_sections(log)
    if TICK_TIME in log.topics:
        caption = "Wall-clock time from a sample to its command, transport included."
        yield "Tick times", caption, plots.tick_times(log)


def _energy_sections(log: Recording) -> Iterator[tuple[str, str, Figure]]:
    if estimated := "state" in log.topics:
        caption = "What the robot carries beyond its model, as estimated."
        if log.simulated:
            extra = SimConfig().mass_scale - 1
            caption += f" In the standard simulator, every link is {extra:.0%} heavier."
        yield "Payload", caption, energy_plots.payload(log)
    if "energy" in log.topics:
        caption = "The residual is what work and losses leave unexplained."
        yield "Energy", caption, energy_plots.true_energy(log)
    elif estimated:
        caption = "Estimated. The losses are the work that went missing."
        yield "Energy", caption, energy_plots.estimated_energy(log)
    if "impedance_energy" in log.topics:
        law = "Stored = injected + supplied − dissipated − given."
        yield "Impedance", f"{law} The margin is that plus the tank.", energy_plots.impedance(log)


def _svg(figure: Figure, events: Sequence[Event]) -> str:
    mark_events(figure, events)
    buffer = io.BytesIO()
    figure.savefig(buffer, format="svg")
    return base64.b64encode(buffer.getvalue()).decode("ascii")
