"""A user's own task, and its rows in the whole-body problem."""

from abc import abstractmethod

import numpy as np
from numpy.typing import ArrayLike

from surefoot.control.whole_body.state import RobotState
from surefoot.control.whole_body.terms import RowTask
from surefoot.core.errors import PluginError
from surefoot.core.plugin_loader import Plugin, make_plugin
from surefoot.robot.sections.control import WholeBodyConfig


class Task(Plugin):
    """A motion that the whole body is asked for. It adds `weight`·‖J·v̇ − wanted‖² to the cost."""

    weight: ArrayLike = 1.0

    @abstractmethod
    def equation(self, state: RobotState) -> tuple[ArrayLike, ArrayLike]:
        """Return J and `wanted`. J has 6 columns for the base, and then one for each joint."""


class PluginTask(RowTask):
    def __init__(self, plugin: Task, gains: WholeBodyConfig) -> None:
        super().__init__(np.zeros((plugin.robot.model.nv, 0)))
        self._plugin, self._made_with = plugin, (type(plugin), plugin.robot, plugin.period, gains)
        self._stale = False  # if so, the plugin is made anew when it is next needed

    def reset(self) -> None:
        self._stale = True

    def update(self, state: RobotState) -> None:
        if self._stale:
            self._plugin, self._stale = make_plugin(*self._made_with), False
        answer, size = self._plugin.equation(state), len(self.rows)
        name = f"whole_body.tasks: {type(self._plugin).__name__}"
        try:
            J, wanted, weight = (np.asarray(each, float) for each in (*answer, self._plugin.weight))
        except (TypeError, ValueError):
            raise PluginError(f"{name}: should return (J, wanted), and have a weight") from None
        count = wanted.size
        if J.shape != (count, size) or wanted.ndim != 1 or count > size:
            shapes = f"(m, {size}) and (m,) with m ≤ {size}, not {J.shape} and {wanted.shape}"
            raise PluginError(f"{name}: J and wanted should have the shapes {shapes}")
        if not (np.isfinite(J).all() and np.isfinite(wanted).all()):
            raise PluginError(f"{name}: J and wanted should be finite")
        if weight.shape not in ((), (count,)) or not ((weight >= 0) & (weight < np.inf)).all():
            raise PluginError(f"{name}: weight should be 1 or {count} finite numbers of 0 or more")
        self.rows[:count, :size], self.rows[:count, -1], self.weights[:count] = J, -wanted, weight
