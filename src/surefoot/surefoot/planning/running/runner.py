"""The runner, which has the legs from the first running step until the walk goes on."""

import math
from typing import Any

from surefoot.core.buffers import Estimate
from surefoot.core.compiled import Struct, compiled, entry
from surefoot.core.poses import Feet, Pitch, Pitches, Pose, clip, edge_of, heading, with_foot, wrap
from surefoot.core.signals import GRAVITY, MotionTarget, Side, State
from surefoot.planning.running.centroidal import (
    StancePhase,
    Thrust,
    after,
    bearable,
    flight_time,
    force,
    heel_rise,
    mended,
    respond,
    roll,
)
from surefoot.planning.running.placement import FootPlacement
from surefoot.planning.running.strides import FIRM, Strides
from surefoot.planning.running.swing import RunningSwing
from surefoot.robot.config import Config
from surefoot.robot.model.robot import Robot
from surefoot.robot.sections.control import BalanceConfig

_SLACK = 0.017  # [s] of the height's feedback
_COP_GAIN = 0.55  # share of an error in u that the ZMP takes back; the foothold sees to the rest
_COP_SLACK = 0.2  # [ω] of the ZMP's effect on u, below which it is hardly worth moving
# A foot ends its stance no further back than this share of its usual travel, plus leg lengths.
_BEHIND, _OVERSTRIDE = 0.55, 0.12
_SHORTEST = 0.7  # share of a stance's usual time
_FLIGHTS = 0.5, 1.5  # and of a flight's: the least and the most
_TIMING = 60.0  # [1/s] at which the time of a landing follows the CoM's fall
# [s] before a landing is due: until when its time moves, from when a contact counts, and from when
# a light touch will do. After the last, the ground is given up for lost.
_COMMITTED, _EARLY, _DUE, _OVERDUE = 0.02, 0.05, 0.01, -0.15
_DOWN, _TOUCH = 0.003, 0.03  # [leg lengths], [weight]
_LEARNING, _MOST_BOOST = 0.3, 0.8  # shares of the climb: that a flight lacked, and that it needs
_LOADED = 0.12, 0.88  # the part of a stance in which a foot that grips is still
_LAUNCH = 0.5  # share of its turn that counts in the first stance, which asks the most of it
_SPIN_TIME = 0.6  # [s] over which the mean of the limbs' share in u is taken
_BLEND = 0.4  # [s] in which the upper body takes up a run, or gives it up


class Runner(Struct):
    """On every tick it plans the rest of the stance from the measured state, and then the flight
    and the next two footholds. The first sample of that plan is the target, so the plan is also the
    feedback. `side` is that of the foot which lands next, and `left` the time until the phase ends.
    """

    strides: Strides
    placement: FootPlacement
    side: int
    flying: bool
    left: float
    dt: float
    speed: complex  # u, less the mean share of the limbs
    lead: complex  # of the capture point over the CoM, in the run as it is planned
    zmp: complex
    skid: float  # [rad] by which the standing foot has turned under its load
    _swings: tuple[RunningSwing, RunningSwing]
    _stance: StancePhase
    _thrust: Thrust
    _pitches: Pitches
    _time: float
    _planted: float  # that foot's yaw as it took the load
    _pause: float  # the flight to come
    _aloft: float
    _boost: float  # [m/s] of climb at take-off, beyond what a flight needs
    _climb: float
    _spin: float
    _force: float
    _push: complex  # the rate of u that was asked for
    _running: float
    _corner: complex
    _leg_length: float
    _omega: float
    _touch: float
    _bandwidth: float

    def __init__(self, robot: Robot, config: Config) -> None:
        self.strides, self.placement = Strides(robot, config.gait), FootPlacement(robot)
        self._swings = RunningSwing(robot, Side.LEFT), RunningSwing(robot, Side.RIGHT)
        self._sole = complex(robot.sole_corner.real, robot.cop_region.corner.imag)
        self._leg_length, self._omega = robot.leg_length, robot.omega
        self._touch = _TOUCH * robot.weight
        self.retune(config.balance)

    def retune(self, gains: BalanceConfig) -> None:
        self._corner, self._bandwidth = gains.sole_use * self._sole, gains.observer_bandwidth

    @entry
    def take_over(
        self, state: Estimate, side: int, pitch: Pitch, yaws: tuple[float, float]
    ) -> None:
        """Begin as a foot of this `side` lifts off from a walk, with that `pitch`."""
        for each in range(2):
            self.placement.stand(each, _turned(state.feet[each], yaws[each]))
        self._swings[side].lift(self.placement.feet[side], pitch, self.strides.now.shape)
        self.speed, self._spin = self._omega * (state.dcm - state.com), 0.0
        self.flying, self._boost = False, 0.0
        self._time, self._running, self.side = state.time, 0.0, 1 - side
        self.touch_down(state)

    @entry
    def touch_down(self, state: Estimate) -> None:
        """A stance is cut short if the foot would end too far behind for the leg to push."""
        foot, stride = state.feet[self.side], self.strides.now
        self.placement.stand(self.side, _turned(foot, self.placement.feet[self.side].yaw))
        self.lead = stride.speed / self._omega
        if self.flying:  # weak motors or soft ground take some of each push, so it asks for more
            lacking = _LEARNING * GRAVITY * (self._stance.pause - self._aloft) / 2
            most = _MOST_BOOST * stride.shape.flight_time * GRAVITY / 2
            self._boost = min(max(self._boost + lacking, 0.0), most)
        self.side, self.flying, self._climb = 1 - self.side, False, state.com_climb
        duration, axis = stride.stance.duration, heading(foot.yaw)
        if stride.stance.lands and stride.stance.leaps:
            last = _BEHIND * (stride.speed / axis).real * duration + _OVERSTRIDE * self._leg_length
            way = last - ((state.com - foot.xy) / axis).real
            time = way / max((self.speed / axis).real, 1e-3)
            duration = min(max(time, _SHORTEST * duration), duration)
        usual = stride.stance
        climb = usual.climb + self._boost * usual.leaps
        self._stance = StancePhase(
            duration=duration,
            pause=usual.pause,
            lands=usual.lands,
            leaps=usual.leaps,
            height=usual.height,
            climb=climb,
            landing_height=usual.landing_height,
            toe_off=usual.toe_off,
        )
        self.left = duration
        height = state.com_height - foot.z
        self._thrust = mended(self._stance, (GRAVITY, 0.0), duration, height, self._climb, FIRM)

    @entry
    def leap(self) -> None:
        side = 1 - self.side
        pitch = heel_rise(self._stance, 0.0)
        self._swings[side].lift(self.placement.feet[side], pitch, self.strides.now.shape)
        self.flying, self.left, self._aloft = True, self._pause, 0.0

    @entry
    def advance(self, state: Estimate) -> bool:
        """Return whether the phase ends: a stance on the clock, and a flight with the landing."""
        self.dt, self._time = max(state.time - self._time, 1e-9), state.time
        self._observe(state)
        self.left -= self.dt
        if self._stance.leaps and not self.flying:
            return self.left <= self.dt / 2
        if self.left >= _DUE:
            return self.left < _EARLY and state.contact[self.side]
        height = state.feet[self.side].z - self.placement.feet[self.side].z
        touches = state.foot_forces[self.side] > self._touch
        return height < _DOWN * self._leg_length or touches or self.left < _OVERDUE

    @entry
    def plan(self, state: Estimate) -> tuple[Feet, float, complex, complex]:
        """Find the ground's force for this tick, and move the feet on toward their landings.

        Return the footholds, the time left, the ZMP, and the capture point's error at take-off.
        """
        side, placement, strides, dt = self.side, self.placement, self.strides, self.dt
        com, speed, due = self._fly(state) if self.flying else self._stand(state)
        error = (speed - strides.now.speed) / self._omega
        spot = placement.foothold(side, com, speed, strides.now, strides.coming)
        landing = placement.aim(side, spot, strides.now, due, dt)
        passing = 0.0 if self.flying else self.left - self._stance.duration / 2
        skim, other = speed * self._stance.leaps, placement.feet[1 - side]
        self._swings[side].advance(landing, skim, due + dt, other, passing, dt)
        self._pitches = with_foot(self._pitches, side, self._swings[side].pitch)
        if self.flying:
            self._trail(*placement.through(side, com, speed, strides.coming))
        change = dt / _BLEND if strides.coming.stance.leaps else -dt / _BLEND
        self._running = min(max(self._running + change, 0.0), 1.0)
        return placement.feet, self.left, self.zmp, error

    def target(self, state: State) -> MotionTarget:
        (lift, ground, zmp), (feet, first, second), pitches, contact, running = self._asked()
        return MotionTarget(
            time=state.time,
            configuration=state.configuration,
            velocity=state.velocity,
            vertical_acceleration=lift,
            ground_height=ground,
            zmp=zmp,
            zmp_reference=zmp,
            feet=feet,
            swing_velocity=first[0],
            swing_acceleration=first[1],
            pitches=pitches,
            lean=0j,
            contact=contact,
            loads=(float(contact[0]), float(contact[1])),
            payload=state.payload,
            com=state.com,
            dcm=state.dcm,
            com_height=state.com_height,
            com_climb=state.com_climb,
            second_swing=second,
            running=running,
        )

    @entry
    def _asked(self) -> tuple[Any, ...]:
        side, swings, feet = self.side, self._swings, self.placement.feet
        centre = self._force - GRAVITY, feet[1 - side].z, self.zmp
        first, still = swings[side].motion, Pose(0j, 0.0, 0.0, 0j)
        feet, second = with_foot(feet, side, first[0]), (still, still)
        contact = side != 0, side != 1
        if self.flying:
            first, right = swings[0].motion, swings[1].motion
            feet, second, contact = (first[0], right[0]), (right[1], right[2]), (False, False)
        return centre, (feet, first[1:], second), self._pitches, contact, self._running

    @compiled
    def _observe(self, state: Estimate) -> None:
        """Predict u and the climb from what was asked for, as the walk's observer does."""
        dt, axis = self.dt, heading(self.strides.now.landing.pose.yaw)
        gain, speed = -math.expm1(-dt * self._bandwidth), self._omega * (state.dcm - state.com)
        self._spin += dt / _SPIN_TIME * (((speed - state.com_velocity) / axis).real - self._spin)
        self.speed += dt * self._push
        self.speed += gain * (speed - self._spin * axis - self.speed)
        self._climb += dt * (self._force - GRAVITY)
        self._climb += gain * (state.com_climb - self._climb)

    @compiled
    def _fly(self, state: Estimate) -> tuple[complex, complex, float]:
        """Return the CoM and its u at the next landing, and the time until then."""
        self._aloft += self.dt
        if self.left > _COMMITTED:
            height = state.com_height - self.placement.feet[self.side].z
            time = flight_time(height, self._climb, self._stance.landing_height)
            time = self._usual_flight(self._aloft + time) - self._aloft
            self.left += min(_TIMING * self.dt, 1.0) * (time - self.left)
        self._force, self._push, self.zmp = 0.0, 0j, state.com
        return state.com + self.speed * max(self.left, 0.0), self.speed, self.left

    @compiled
    def _stand(self, state: Estimate) -> tuple[complex, complex, float]:
        """Choose the ground's force and the ZMP, and return the same as `_fly`."""
        side, placement = 1 - self.side, self.placement
        stance, sole = self._stance, self.strides.sole
        foot, left = state.feet[side], max(self.left, self.dt)
        placement.stand(side, _turned(foot, placement.feet[side].yaw))
        self._watch_grip(foot.yaw, 1 - left / stance.duration)
        centre, axis = placement.centre(side, foot), heading(foot.yaw)
        height = state.com_height - foot.z
        thrust = mended(stance, self._thrust, left, height, self._climb, _SLACK)
        self._force = f = force(stance, thrust, left - self.dt)
        response = respond(stance, sole, thrust, left, height, self._climb)
        place, speed = after(response, (state.com - centre) / axis, self.speed / axis)

        effect = response.speed[0]
        pitch, usual = heel_rise(stance, left), roll(stance, sole, left, f)
        gain = _COP_GAIN * effect / (effect**2 + (_COP_SLACK * self._omega) ** 2)
        cop = clip(usual + gain * (speed - self.strides.now.speed / axis), self._corner)
        ahead = bearable(sole, cop.real, f)
        self.zmp = centre + axis * complex(
            ahead + edge_of(pitch.angle) * (sole.toe - ahead), cop.imag
        )
        self._push = f / height * (state.com - self.zmp)
        self._pitches = with_foot(self._pitches, side, pitch)

        # Along the foot, the shift lasts only until the heel rises.
        shift = complex((ahead - usual) / 2 * (pitch.angle == 0), cop.imag)
        place, speed = place - (response.place[0] - 1) * shift, axis * (speed - effect * shift)
        time = flight_time(response.height, response.climb, stance.landing_height)
        self._pause = self._usual_flight(time) * stance.leaps
        return centre + axis * place + speed * self._pause, speed, self.left + self._pause

    @compiled
    def _watch_grip(self, yaw: float, phase: float) -> None:
        """On slippery ground a foot turns well before it slides, and the gyroscope shows that."""
        if phase < _LOADED[0]:
            self._planted = yaw
        elif phase < _LOADED[1]:
            self.skid = abs(wrap(yaw - self._planted)) * (1.0 if self._stance.lands else _LAUNCH)

    @compiled
    def _trail(self, com: complex, speed: complex) -> None:
        """Swing the foot that has just left the ground, given the end of the other's stance."""
        side, placement, coming, dt = 1 - self.side, self.placement, self.strides.coming, self.dt
        stance, landed = coming.stance, max(self.left, 0.0)
        pause = stance.pause * stance.leaps
        spot = placement.foothold(side, com + speed * pause, speed, coming, self.strides.last)
        due, passing = landed + stance.duration + pause, landed + stance.duration / 2
        landing, other = placement.aim(side, spot, coming, due, dt), placement.feet[self.side]
        self._swings[side].advance(landing, speed * stance.leaps, due + dt, other, passing, dt)
        self._pitches = with_foot(self._pitches, side, self._swings[side].pitch)

    @compiled
    def _usual_flight(self, time: float) -> float:
        return min(max(time, _FLIGHTS[0] * self._stance.pause), _FLIGHTS[1] * self._stance.pause)


@compiled
def _turned(foot: Pose, yaw: float) -> Pose:
    """A foot keeps the yaw that it was planned with, so that a slip does not turn the run.

    Under a run's load a sole rolls into soft ground, so its slope counts only along it.
    """
    return Pose(foot.xy, foot.z, yaw, complex(foot.slope.real))
