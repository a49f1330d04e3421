"""What is only logged and shown."""

from dataclasses import dataclass

from surefoot.poses import Feet
from surefoot.signals.basics import Array


@dataclass(slots=True, kw_only=True)
class GroundTruth:
    """The simulator's true state. It goes to the log and the metrics, never to the controller."""

    time: float
    configuration: Array
    com: Array
    feet: Feet
    foot_forces: Array
    work: float
    leg_contacts: int
    bumps: int
    fallen: bool


@dataclass(slots=True, frozen=True, kw_only=True)
class RobotEnergy:
    """The simulated robot's true energy balance [J]. Work and losses are sums since the start."""

    time: float
    kinetic: float
    potential: float
    motor_work: float
    external_work: float
    friction_loss: float
    contact_loss: float
    residual: float


@dataclass(slots=True, frozen=True, kw_only=True)
class ImpedanceEnergy:
    """The impedance layer's energy balance [J]: stored = injected + supplied − dissipated − given.

    The springs hold `stored`. Since the start, changes of their parameters have `injected` energy,
    constant forces and gravity compensation have `supplied` it, the dampers have `dissipated` it,
    and the joints were `given` it, at present with `power` [W]. The `tank` pays for changes, and
    `margin` = stored + tank is the most that the robot can still be given without a source.
    """

    time: float
    stored: float
    given: float
    dissipated: float
    supplied: float
    injected: float
    tank: float
    margin: float
    power: float
