"""Traversability: where on the elevation map a foot fits."""

import math

import numpy as np

from surefoot.core.compiled import compiled
from surefoot.core.signals import Array, Heights, Mark, Marks
from surefoot.robot.model.robot import Robot
from surefoot.robot.sections.planning import TerrainConfig

_SURE = 0.6  # share of the allowed roughness that a height's standard deviation may have
_POOLED = 0.6  # share of that variance which is left to a mean of several cells
_AGREEING = 2.5  # times the roughness, within which cells are of one surface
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
    """Far off, rays are few and noisy. A cell there is sure if its neighbours agree with it.

    One that no ray has met has to lie between two that agree, so that no edge is moved outward.
    """
    for i in range(1, len(heights) - 1):
        for j in range(1, len(heights) - 1):
            height = heights[i, j]
            if not math.isnan(height):
                marks[i, j] = Mark.SURE if variances[i, j] < sure else Mark.VAGUE
            if marks[i, j] == Mark.SURE.value:
                continue
            for di, dj in _DIRECTIONS:
                one, other = heights[i + di, j + dj], heights[i - di, j - dj]
                if math.isnan(height) and abs(one - other) < 2 * roughness:
                    height = (one + other) / 2
            if not math.isnan(height):
                mean, variance = _pooled(heights, variances, i, j, height, _AGREEING * roughness)
                if variance < _POOLED * sure:
                    filled[i, j], marks[i, j] = mean, Mark.SURE


@compiled
def _pooled(
    heights: Array, variances: Array, i: int, j: int, height: float, gate: float
) -> tuple[float, float]:
    """Return the weighted mean of the nine cells that are near this height, and its variance."""
    total = weight = 0.0
    for row in range(i - 1, i + 2):
        for column in range(j - 1, j + 2):
            if abs(heights[row, column] - height) < gate:
                total += heights[row, column] / variances[row, column]
                weight += 1 / variances[row, column]
    return total / weight, 1 / weight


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
