"""The base classes for your own parts of the stack. This module is public."""

from surefoot.control.balance.laws import BalanceLaw
from surefoot.control.balance.support import Support
from surefoot.control.behaviours.base import Behaviour
from surefoot.control.policy.base import Observation, Policy
from surefoot.control.tick import Tick
from surefoot.control.whole_body.state import Link, RobotState
from surefoot.control.whole_body.task import Task
from surefoot.core.plugin_loader import Parameter
from surefoot.core.signals import Cloud, Pendulum, RobotEnergy, State
from surefoot.planning.patterns.generator import Horizon, PatternGenerator
from surefoot.sim.assembly import make_plant
from surefoot.sim.plant import Conditions, Plant
from surefoot.sim.scenes.scene import Box, Ramp, Relief
from surefoot.sim.wrapper import Wrapper

__all__ = [
    "BalanceLaw",
    "Behaviour",
    "Box",
    "Cloud",
    "Conditions",
    "Horizon",
    "Link",
    "Observation",
    "Parameter",
    "PatternGenerator",
    "Pendulum",
    "Plant",
    "Policy",
    "Ramp",
    "Relief",
    "RobotEnergy",
    "RobotState",
    "State",
    "Support",
    "Task",
    "Tick",
    "Wrapper",
    "make_plant",
]
