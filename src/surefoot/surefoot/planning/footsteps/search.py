"""Anytime weighted A* over footholds, like the footstep planner of Griffin et al. (2019).

Unlike theirs, it works on an elevation map, asks for ground under the whole sole, and has no
lattice: poses are continuous, and two that share a coarse cell count as one. A node is the foot
that has just landed, with the one before it. The heuristic is the cost-to-go in usual strides plus
the turns, as in Garimort and Hornung's planner. Its weight starts high, for a quick first plan.
"""

import cmath
import heapq
import itertools
import math
from collections.abc import Generator, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from surefoot.core.compiled import compiled
from surefoot.core.poses import Feet, Pose
from surefoot.core.signals import Array, Side
from surefoot.planning.footsteps.cost_to_go import CostToGo, is_blocked, way
from surefoot.planning.footsteps.costmap import TIGHT
from surefoot.planning.footsteps.footholds import Foot, Ground, fit
from surefoot.planning.footsteps.steps import Legs, Steps, attempt, candidates, plain, rate
from surefoot.planning.footsteps.turning import can_turn, to_turning_place

_WEIGHTS = 2.5, 1.6
_SAME_PLACE, _SAME_YAW = 0.3, 0.15  # [usual strides], [rad]
_FACING = 1.5, 4.5  # [usual strides] from the goal, between which its yaw gives way to the bearing
_SMALL_TURN = 0.25  # [rad]
_ABOUT_TURN = 1.3  # [rad] as `_angle` counts it, which is a right angle
_DETOUR = 25.0  # [usual strides] that are added where no room for such a turn is in sight
_STANCE = 0.5  # [usual steps] that the foot which is yet to follow stands for
_PROMPT = 0.6  # [usual steps] that a step gains, if it does more than tread in place
_REACH = 0.94  # share of the longest step; balance may yet move the one before
_PROGRESS = 0.3  # [usual steps]
_STALLED, _ENOUGH = 20, 4  # nodes with no progress, after which so many steps will do to set off


class _Node(NamedTuple):
    foot: Foot
    side: Side
    cost: float
    remaining: float
    at_goal: bool
    parent: "_Node | None"


class Search:
    """`placements` is the best plan so far. It leads to the goal, or as far as the map allows.

    Once it `has_plan`, the rest of the search only makes that cheaper.
    """

    def __init__(
        self, steps: Steps, cost_to_go: CostToGo, goal: Feet, feet: Feet, first: Sequence[Side]
    ) -> None:
        self._ground, self._legs, self._cost_to_go = steps.ground, steps.legs, cost_to_go
        self._legs = self._legs._replace(ahead=_REACH * steps.legs.ahead)
        self._goal = [fit(steps.ground, complex(foot.xy), float(foot.yaw)) for foot in goal]
        self._candidates = candidates(steps.legs, steps.ground.resolution, thorough=False)
        self._roots = [self._start(feet, side.other, self._start(feet, side)) for side in first]
        self._best = min(self._roots, key=lambda root: root.remaining)
        self._at_start = self._best.remaining
        self._prompt: _Node | None = None  # the best plan whose first step gets anywhere
        self.expanded, self.complete, self.has_plan = 0, False, False

    @property
    def placements(self) -> list[tuple[Side, Pose]]:
        last = self._chosen()
        gains = self.complete or self._at_start - last.remaining > _PROGRESS
        return [(node.side, Pose(*node.foot)) for node in _path(last)] if gains else []

    def run(self, patience: int) -> Iterator[None]:
        """Pause after each node. A round ends when so many in a row get no nearer to the goal.

        Where the usual steps run out, it starts again with more kinds of step.
        """
        for weight in _WEIGHTS:
            ran_out = yield from self._round(weight, patience)
            if ran_out and weight == _WEIGHTS[0]:
                self._candidates = candidates(self._legs, self._ground.resolution, thorough=True)
                yield from self._round(weight, patience)
            self.has_plan = bool(self.placements)
            if not self.has_plan:
                return

    def _round(self, weight: float, patience: int) -> Generator[None, None, bool]:
        order, cheapest = itertools.count(), dict[tuple[float, ...], float]()
        frontier = [(0.0, next(order), root) for root in self._roots]
        nearest, idle = math.inf, 0
        while frontier and idle < patience:
            node = heapq.heappop(frontier)[2]
            done = node.at_goal and node.parent is not None and node.parent.at_goal
            self._consider(node, done)
            if done:
                return False
            idle = idle + 1 if node.remaining > nearest - _PROGRESS / 3 else 0
            nearest = min(nearest, node.remaining)
            if idle == _STALLED and len(_path(self._best)) >= _ENOUGH:
                self.has_plan = bool(self.placements)
            for key, child in self._children(node):
                worth = child.cost + weight * child.remaining
                if child.at_goal or worth < cheapest.get(key, math.inf) - _PROGRESS / 3:
                    cheapest[key] = worth
                    heapq.heappush(frontier, (worth, next(order), child))
            self.expanded += 1
            yield
        return not frontier

    def _consider(self, node: _Node, done: bool) -> None:
        """Of plans that fall short, a nearer one is better unless it costs very much more."""
        if (not done, _worth(node)) < (not self.complete, _worth(self._best)):
            self._best, self.complete = node, done
        prompt = node.cost and _path(node)[0].remaining < self._at_start - _PROMPT
        if prompt and not (self._prompt and _worth(self._prompt) <= _worth(node)):
            self._prompt = node

    def _chosen(self) -> _Node:
        """Footholds at the map's rim fit by luck, so no plan should tread in place for one."""
        path, prompt = _path(self._best), self._prompt
        if self.complete or not prompt or len(path) < 2:
            return self._best
        waits = path[0].remaining >= self._at_start - _PROMPT
        return prompt if waits and prompt.remaining < path[1].remaining + _PROGRESS else self._best

    def _children(self, node: _Node) -> Iterator[tuple[tuple[float, ...], _Node]]:
        side, start = node.side.other, (node.parent or node).foot
        rows = _expand(
            self._ground,
            self._legs,
            self._cost_to_go,
            self._candidates,
            start,
            node.foot,
            side.sign,
            self._goal[side],
        )
        for x, y, z, yaw, along, aside, cost, remaining, at_goal, *key in rows.tolist():
            foot = complex(x, y), z, yaw, complex(along, aside)
            remaining = _STANCE * (not node.at_goal) if at_goal else remaining
            yield (side, *key), _Node(foot, side, node.cost + cost, remaining, bool(at_goal), node)

    def _start(self, feet: Feet, side: Side, parent: _Node | None = None) -> _Node:
        """Return a foot where it stands. A root is the standing foot, after the one that lifts."""
        foot, goal = plain(feet[side]), self._goal[side]
        there = abs(foot[0] - goal[0]) < self._ground.resolution / 2
        there &= abs(math.remainder(foot[2] - goal[2], math.tau)) < _SAME_YAW / 10
        remaining, _ = _remaining(self._ground, self._legs, self._cost_to_go, foot, side.sign, goal)
        return _Node(foot, side, 0.0, remaining, there, parent)


def _worth(node: _Node) -> float:
    return node.cost + 3 * _WEIGHTS[0] * node.remaining


def _path(node: _Node) -> list[_Node]:
    """Return the steps that lead to a node."""
    steps = []
    while node.cost and node.parent:
        steps.append(node)
        node = node.parent
    return steps[::-1]


@compiled
def _expand(
    ground: Ground,
    legs: Legs,
    cost_to_go: CostToGo,
    steps: Array,
    start: Foot,
    stance: Foot,
    sign: float,
    goal: Foot,
) -> Array:
    """Return a row for each step that can be taken, of which the last may be onto the goal.

    It has the foot, then the cost, what remains and whether it is the goal, and then its cell.
    """
    rows, count = np.empty((len(steps) + 1, 12)), 0
    axis, place = complex(math.cos(stance[2]), math.sin(stance[2])), _SAME_PLACE * legs.stride
    hemmed = _remaining(ground, legs, cost_to_go, stance, -sign, goal)[1]
    for k in range(len(steps) + 1):
        if k < len(steps):
            xy = stance[0] + axis * complex(steps[k, 0], sign * steps[k, 1])
            yaw = stance[2] + sign * steps[k, 2]
            foot, cost = attempt(ground, legs, start, stance, sign, xy, yaw)
        else:
            foot, cost = goal, rate(ground, legs, start, stance, sign, goal, True).cost
        if math.isinf(cost):
            continue
        remaining, cell = _remaining(ground, legs, cost_to_go, foot, sign, goal)
        if math.isinf(remaining) or (cell >= TIGHT and cell > hemmed):
            continue
        if is_blocked(cost_to_go, _body(legs, stance, -sign), _body(legs, foot, sign)):
            continue
        xy, z, yaw, slope = foot
        rows[count, :6] = xy.real, xy.imag, z, yaw, slope.real, slope.imag
        rows[count, 6:9] = cost, remaining, 1.0 * (k == len(steps))
        rows[count, 9:] = xy.real // place, xy.imag // place, np.rint(yaw / _SAME_YAW)
        count += 1
    return rows[:count]


@compiled
def _remaining(
    ground: Ground, legs: Legs, cost_to_go: CostToGo, foot: Foot, sign: float, goal: Foot
) -> tuple[float, float]:
    """Return the usual steps from a foot to the goal, and the cost of the cell under the body."""
    body = _body(legs, foot, sign)
    length, bearing, cell = way(cost_to_go, body)
    strides, direct = length / legs.stride, cmath.phase(cost_to_go.goal - body)
    far = min(max((strides - _FACING[0]) / (_FACING[1] - _FACING[0]), 0.0), 1.0)
    to_way, to_goal = _angle(bearing - foot[2]), _angle(goal[2] - foot[2])
    if max(to_way, to_goal) > _ABOUT_TURN and not can_turn(ground, foot, body, legs.width):
        to_way, to_goal = _put_off(to_way), _put_off(to_goal)
        strides = _by_turning_place(ground, legs, cost_to_go, foot, body, length) / legs.stride
    turns = far * (to_way + _angle(goal[2] - direct)) + (1 - far) * to_goal
    return strides + 2 * turns / legs.turn + 2 * _STANCE, cell


@compiled
def _by_turning_place(
    ground: Ground, legs: Legs, cost_to_go: CostToGo, foot: Foot, body: complex, direct: float
) -> float:
    """Return the length of the way that first leads straight on or back, to room for a turn."""
    shortest = direct + _DETOUR * legs.stride
    for sign in (1.0, -1.0):
        distance = to_turning_place(ground, foot, body, legs.width, sign)
        if math.isfinite(distance):
            place = body + cmath.rect(distance, foot[2]) * sign
            shortest = min(shortest, distance + way(cost_to_go, place)[0])
    return shortest


@compiled
def _put_off(turn: float) -> float:
    """With no room to turn about, as on a stair, each part of the turn has to be undone first."""
    return turn if turn < _ABOUT_TURN else 2 * _angle(math.pi) - turn


@compiled
def _body(legs: Legs, foot: Foot, sign: float) -> complex:
    return foot[0] - 0.5j * sign * legs.width * complex(math.cos(foot[2]), math.sin(foot[2]))


@compiled
def _angle(turn: float) -> float:
    """Small ones hardly count, since the cost-to-go's bearing changes from cell to cell."""
    return math.hypot((turn + math.pi) % math.tau - math.pi, _SMALL_TURN) - _SMALL_TURN
