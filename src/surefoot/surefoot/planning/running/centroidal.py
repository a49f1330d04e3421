"""The CoM's motion in three dimensions through one stance, and the flight after it.

The ground pushes up with f, in units of mass. With the CoM at c and at the height h above a ZMP z,

    ḧ = f − g    and    u̇ = (f/h)·(c − z).

u is the angular momentum about the ground below the CoM over m·h, which is ċ but for the limbs'
spin. So the height is planned first, and the level motion is then linear in the ZMP.
"""

import math
from typing import NamedTuple

from surefoot.core.compiled import compiled
from surefoot.core.poses import Pitch
from surefoot.core.signals import GRAVITY, Triple
from surefoot.robot.model.run_shape import HEEL_UP, load_profile
from surefoot.robot.model.vectors import along

_SAMPLES = 10
_HEIGHT_TIME = 0.12  # [s] an error in height counts as much as that over this time in the climb
_MOST_FORCE = 3.5 * GRAVITY
_ONTO_TOE = 0.1  # share of a stance in which the ZMP goes to the toe, as the heel rises
_ROLL = -0.25, 0.16  # [half soles] of the ZMP at the start, and at the end


class StancePhase(NamedTuple):
    """One foot's turn on the ground, and the `pause` until the next one's.

    It `lands` from a flight and `leaps` into one, unless a walk comes before or after it. The CoM
    should end it at the `height` and with the `climb`, and land again at the `landing_height`.
    """

    duration: float
    pause: float
    lands: bool
    leaps: bool
    height: float
    climb: float
    landing_height: float
    toe_off: float


class Sole(NamedTuple):
    """Half of its length, its ankle's place along that [m], and that ankle's torque per mass."""

    toe: float
    ankle: float
    strength: float


class Response(NamedTuple):
    """How the CoM's place r along a foot and its u at the end follow from those at the start.

    Each is linear in (r, u, 1) at the start. The last part comes of the ZMP's roll to the toe.
    """

    place: Triple
    speed: Triple
    height: float
    climb: float


Thrust = tuple[float, float]  # f = profile × (the first + the second × the time that is left)


@compiled
def force(stance: StancePhase, thrust: Thrust, left: float) -> float:
    """Return f with this time `left` [m/s²]."""
    profile = load_profile(1 - left / stance.duration, stance.lands, stance.leaps)
    return min(max(profile * (thrust[0] + thrust[1] * left), 0.0), _MOST_FORCE)


@compiled
def mended(
    stance: StancePhase, thrust: Thrust, left: float, height: float, climb: float, slack: float
) -> Thrust:
    """Return the thrust nearest to this one that ends the stance as wanted, from the present state.

    The end is a cost, and no constraint, so the gain of this feedback stays below 1/`slack`.
    """
    dt = left / _SAMPLES
    m0 = m1 = m2 = 0.0  # the profile's moments in the time that is left
    for k in range(_SAMPLES):
        time = (k + 0.5) * dt
        share = dt * load_profile(1 - time / stance.duration, stance.lands, stance.leaps)
        m0, m1, m2 = m0 + share, m1 + share * time, m2 + share * time * time
    slow = stance.climb - climb + GRAVITY * left - thrust[0] * m0 - thrust[1] * m1
    low = stance.height - height - (climb - GRAVITY * left / 2) * left
    low -= thrust[0] * m1 + thrust[1] * m2
    m0, m2 = m0 + slack, m2 + slack * _HEIGHT_TIME**2
    determinant = m0 * m2 - m1 * m1
    return (
        thrust[0] + (m2 * slow - m1 * low) / determinant,
        thrust[1] + (m0 * low - m1 * slow) / determinant,
    )


@compiled
def heel_rise(stance: StancePhase, left: float) -> Pitch:
    """Return the foot's pitch about its toe."""
    span = HEEL_UP * stance.duration
    since = max(span - left, 0.0)
    acceleration = 2 * stance.toe_off / span**2 * (since > 0)
    return Pitch(acceleration * since**2 / 2, acceleration * since, acceleration)


@compiled
def roll(stance: StancePhase, sole: Sole, left: float, f: float) -> float:
    """Return the ZMP's usual place along the sole, as far as the ankle can hold it there."""
    phase = 1 - left / stance.duration
    place = sole.toe * (_ROLL[0] + phase * (_ROLL[1] - _ROLL[0]))
    if stance.toe_off:
        place += min(max((phase - 1 + HEEL_UP) / _ONTO_TOE, 0.0), 1.0) * (sole.toe - place)
    return bearable(sole, place, f)


@compiled
def bearable(sole: Sole, place: float, f: float) -> float:
    lever = sole.strength / max(f, 1e-3)
    return min(max(place, sole.ankle - lever), sole.ankle + lever)


@compiled
def respond(
    stance: StancePhase, sole: Sole, thrust: Thrust, left: float, height: float, climb: float
) -> Response:
    """Integrate the rest of a stance by the leapfrog method."""
    dt = left / _SAMPLES
    r, u = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0)
    for k in range(_SAMPLES):
        time = left - (k + 0.5) * dt
        f = force(stance, thrust, time)
        height, r = height + climb * dt / 2, along(r, dt / 2, u)
        kick = dt * f / max(height, stance.height / 2)
        climb += (f - GRAVITY) * dt
        u = along(u, kick, (r[0], r[1], r[2] - roll(stance, sole, time, f)))
        height, r = height + climb * dt / 2, along(r, dt / 2, u)
    return Response(r, u, height, climb)


@compiled
def after(response: Response, place: complex, speed: complex) -> tuple[complex, complex]:
    """Return r and u at the end, in the foot's frame."""
    (r0, r1, r2), (u0, u1, u2) = response.place, response.speed
    return r0 * place + r1 * speed + r2, u0 * place + u1 * speed + u2


@compiled
def periodic(response: Response, pause: float, way: complex, across: float) -> complex:
    """Return u between the stances of a steady run.

    Each step goes the same `way`, and so far `across` that: to the left and the right in turn.
    """
    (r0, r1, r2), (u0, u1, u2) = response.place, response.speed
    steady = (way - r2 + (r0 - 1) * u2 / u0) / ((r0 - 1) * (1 - u1) / u0 + r1 + pause)
    return steady + 1j * across / ((r0 + 1) * (1 + u1) / u0 - r1 + pause)


@compiled
def flight_time(height: float, climb: float, landing_height: float) -> float:
    """Return how long a CoM takes to fall to that height, or to peak if it stays below."""
    return (
        climb + math.sqrt(max(climb**2 + 2 * GRAVITY * (height - landing_height), 0.0))
    ) / GRAVITY
