"""Saying what stands in the way."""

import math

import numpy as np

from surefoot.footsteps.footholds import Ground, height_at
from surefoot.footsteps.overview import Overview
from surefoot.poses import Pose
from surefoot.signals import Array, Mark

_LOOK = 7.0  # [sole lengths]


def obstacle(ground: Ground, overview: Overview, here: Pose, goal: complex) -> str:
    """Describe the first thing on the straight line to a goal that the robot cannot get past."""
    sole, distance = 2 * ground.corner.real, abs(goal - here.xy)
    reach = min(distance + sole, _LOOK * sole)
    points = here.xy + (goal - here.xy) / (distance or 1) * np.arange(0, reach, ground.resolution)
    heights = np.array([height_at(ground, point, Mark.VAGUE.value) for point in points.tolist()])
    span, level, unseen = round(sole / ground.resolution), here.z, 0
    for index, (point, height) in enumerate(zip(points.tolist(), heights.tolist(), strict=True)):
        where, ahead = f"at ({point.real:.2f}, {point.imag:.2f})", heights[index : index + span]
        unseen = (unseen + 1) * math.isnan(height)
        if overview.is_wall(point):
            return f"the occupancy grid has a wall {where}"
        if unseen > span:
            return f"no ground can be seen {where}"
        if unseen:
            continue
        rises = ahead[: span // 3] - level
        if abs(rise := rises[np.nanargmax(abs(rises))]) > ground.max_rise:
            limit = f"terrain.max_rise allows {ground.max_rise:.2f} m"
            return f"a {'rise' if rise > 0 else 'drop'} of {abs(rise):.2f} m {where} is too high; {limit}"
        if len(ahead) == span and (slope := _even_slope(ahead, ground)) > ground.steepest:
            limit = f"terrain.max_slope_deg allows {math.degrees(math.atan(ground.steepest)):.0f}°"
            return f"a slope of {math.degrees(math.atan(slope)):.0f}° {where} is too steep; {limit}"
        level = height
    if distance < _LOOK * sole / 2:
        return "the robot has no room to stand there"
    return f"no foothold or no room for the body is within reach of ({here.xy.real:.2f}, {here.xy.imag:.2f})"


def _even_slope(heights: Array, ground: Ground) -> float:
    """Return that of a profile, or zero unless it is straight."""
    straight = np.linspace(heights[0], heights[-1], len(heights))
    even = abs(heights - straight).max() < 2 * ground.roughness
    return float(abs(straight[1] - straight[0]) / ground.resolution) if even else 0.0
