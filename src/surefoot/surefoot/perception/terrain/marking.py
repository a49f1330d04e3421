"""Traversability: where on the elevation map a foot fits."""

import math

import numpy as np

from surefoot.core.compiled import compiled
from surefoot.core.signals import Array, Heights, Mark, Marks
from surefoot.robot.model.robot import Robot
from surefoot.robot.sections import TerrainConfig

_SURE = 0.6  # share of the allowed roughness that a height's standard deviation may have
_DIRECTIONS = (1, 0), (0, 1), (1, 1), (1, -1)


def mark(
    robot: Robot, config: TerrainConfig, heights: Array, variances: Array
) -> tuple[Heights, Marks]:
    """A cell is fit if the ground is a plane, and not too steep, for half a sole's width around.

    That holds for any heading. The planner then tries the whole sole.
    """
    filled, marks = heights.astype(np.float32), np.zeros(heights.shape, np.uint8)
    _fill(filled, marks, heights, variances, (_SURE * config.roughness) ** 2, config.roughness)
    radius = max(int(robot.sole_corner.imag / config.resolution), 2)
    steepest = math.tan(math.radians(config.max_slope_deg)) * config.resolution
    _classify(filled, marks, radius, config.roughness, steepest)
    return filled, marks


@compiled
def _fill(
    filled: Heights, marks: Marks, heights: Array, variances: Array, sure: float, roughness: float
) -> None:
    """A single cell that no ray has met lies between two sure ones that agree."""
    for i in range(1, len(heights) - 1):
        for j in range(1, len(heights) - 1):
            if not math.isnan(heights[i, j]):
                marks[i, j] = Mark.SURE if variances[i, j] < sure else Mark.VAGUE
                continue
            for di, dj in _DIRECTIONS:
                one, other = (i + di, j + dj), (i - di, j - dj)
                both = variances[one] < sure and variances[other] < sure
                if both and abs(heights[one] - heights[other]) < 2 * roughness:
                    filled[i, j], marks[i, j] = (heights[one] + heights[other]) / 2, Mark.SURE
                    break


@compiled
def _classify(
    heights: Heights, marks: Marks, radius: int, roughness: float, steepest: float
) -> None:
    for i in range(radius, len(heights) - radius):
        for j in range(radius, len(heights) - radius):
            if marks[i, j] >= Mark.SURE.value:
                marks[i, j] = _mark_at(heights, marks, i, j, radius, roughness, steepest)


@compiled
def _mark_at(
    heights: Heights, marks: Marks, i: int, j: int, radius: int, roughness: float, steepest: float
) -> int:
    verdict = Mark.FIT.value
    for di, dj in _DIRECTIONS:
        reach = radius if di * dj == 0 else int(radius / math.sqrt(2))
        for k in range(1, reach + 1):
            one, other = (i + k * di, j + k * dj), (i - k * di, j - k * dj)
            if min(marks[one], marks[other]) < Mark.SURE.value:
                return Mark.SURE.value
            bend = abs((heights[one] + heights[other]) / 2 - heights[i, j])
            rise = abs(heights[one] - heights[other]) - 2 * k * math.hypot(di, dj) * steepest
            if bend > 1.5 * roughness or rise > roughness * (1.5 if k < reach else 0.4):
                verdict = Mark.UNFIT.value
    return verdict
