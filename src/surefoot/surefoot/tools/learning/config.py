"""The parameters of training."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from surefoot.control.policy.interface import Interface, layout
from surefoot.core.errors import InputError
from surefoot.core.parameters import Schema, configure, flatten, option, parameter, scaled_defaults
from surefoot.core.signals import GRAVITY
from surefoot.robot.config import NOMINAL_COM_HEIGHT
from surefoot.robot.model.climb import lifting_time
from surefoot.robot.model.robot import Robot
from surefoot.robot.sections.loop import ControlConfig
from surefoot.sim.config import SimConfig

RATE = 50  # [Hz] of a policy
_REACH = 1.25  # [rad] from the stance to a target, at an action of 1
_HOLD = 5  # [torque limits/rad] of a joint above the legs, up to a weight·leg length/rad
# The most of such a joint's speed that its damper takes in a tick, since a bridge may be late.
_STEADY = 0.25
SPEED_USE = 0.8  # share of a joint's speed limit that costs nothing
_SLOWEST = 1.5  # factor on the usual step time; a robot could not stay up through a longer step
_TOP_SPEEDS = "policy.max_forward", "policy.max_backward", "policy.max_sideways"
_WEIGHT = 0, 100


class PolicyConfig(Schema):
    step_time: float = parameter(
        0.4, "s", (0.12, 2), "Time between footfalls, by the policy's gait clock.", scaled=True
    )
    max_forward: float = parameter(1.2, "m/s", (0.01, 3), "Top command forward.", scaled=True)
    max_backward: float = parameter(0.44, "m/s", (0.01, 3), "Top command backward.", scaled=True)
    max_sideways: float = parameter(0.28, "m/s", (0.01, 2), "Top command sideways.", scaled=True)
    max_yaw_rate: float = parameter(0.7, "rad/s", (0.01, 4), "Top command to turn.", scaled=True)
    ramp_time: float = parameter(
        0.9, "s", (0.1, 10), "Time that the command takes from rest to its top.", scaled=True
    )
    stiffness: float = parameter(
        0.6, "weight·leg length/rad", (0.05, 5), "Stiffness of the motors of hips and knees."
    )
    ankle_stiffness: float = parameter(
        0.25, "weight·leg length/rad", (0.05, 5), "Stiffness of the ankles' motors."
    )
    damping: float = parameter(
        0.028, "s", (0.002, 0.2), "Each joint's damping over its stiffness.", scaled=True
    )


class EnvironmentConfig(Schema):
    physics_step: float = parameter(
        0.005, "s", (0.001, 0.005), "Step of the physics. It has to divide 0.02 s."
    )
    episode: float = parameter(15, "s", (0.1, 600), "Length of an episode with no fall.")
    randomize: bool = option(True, "Draw the reality gap anew for each world.")
    field: float = parameter(
        0.5, "", (0, 1), "Share of the randomised worlds that are under field conditions."
    )
    gap: float = parameter(
        2,
        "",
        (0, 4),
        "Largest reality gap of the other worlds, as a multiple of the preset `harsh`.",
    )
    push: float = parameter(1.25, "m/s", (0, 3), "Hardest push, at the last level.", scaled=True)
    unevenness: float = parameter(
        0.02, "m", (0, 0.1), "Most rise and dip of rough ground, at the last level.", scaled=True
    )
    swing_height: float = parameter(
        0.07, "m", (0.005, 0.3), "Lift of a foot that `clearance` rewards.", scaled=True
    )


class RewardConfig(Schema):
    """The first few are scores from 0 to 1. From `effort` on they are costs."""

    velocity: float = parameter(3, "", _WEIGHT, "The CoM keeps to the commanded vx and vy.")
    turning: float = parameter(0.8, "", _WEIGHT, "The base keeps to the commanded yaw rate.")
    upright: float = parameter(0.5, "", _WEIGHT, "The base is level.")
    height: float = parameter(0.5, "", _WEIGHT, "The base is as high as in the stance.")
    stepping: float = parameter(0.7, "", _WEIGHT, "Each foot bears weight when the clock says so.")
    clearance: float = parameter(0.7, "", _WEIGHT, "The swinging foot rises and falls on time.")
    stance: float = parameter(
        0.8, "", _WEIGHT, "The feet point ahead, a stance's width apart, or closer in a stride."
    )
    effort: float = parameter(
        2, "", _WEIGHT, "Mean of the legs' squared torques, each over its limit."
    )
    power: float = parameter(
        6, "", _WEIGHT, "The legs' mechanical power, over the weight times the natural speed."
    )
    smoothness: float = parameter(3, "", _WEIGHT, "Mean squared change of a target, in rad².")
    slip: float = parameter(1, "", _WEIGHT, "Squared speed of a loaded foot, in m²/s².")
    impact: float = parameter(
        5, "", _WEIGHT, "Force on a foot beyond 1.2 times the robot's weight."
    )
    landing: float = parameter(
        8, "", _WEIGHT, "A foot meets the ground fast, or is loaded at once."
    )
    limits: float = parameter(5, "", _WEIGHT, "Radians by which joints come too near their limits.")
    locking: float = parameter(
        10, "", _WEIGHT, "Radians by which a knee is bent less than 0.2 rad."
    )
    overspeed: float = parameter(
        3, "", _WEIGHT, "Shares of their speed limits by which joints come too near those."
    )
    sway: float = parameter(2, "", _WEIGHT, "Speed of a standing robot's CoM, in m/s.")
    stumbling: float = parameter(
        2, "", _WEIGHT, "The clock runs with no command. Without this, a policy may never stand."
    )
    leg_contact: float = parameter(2, "", _WEIGHT, "The legs touch each other.")
    fall: float = parameter(
        100, "", _WEIGHT, "The robot falls, or a joint is far past its limit. The episode ends."
    )


class ImitationConfig(Schema):
    rounds: int = parameter(
        5,
        "",
        (0, 100),
        "Number of rounds. The first is behaviour cloning, and the others are DAgger.",
    )
    seconds: float = parameter(150, "s", (1, 10_000), "Time that the robot walks in each round.")
    noise: float = parameter(
        0.04, "rad", (0, 0.5), "Noise on the joints' targets, from which the teacher recovers."
    )
    epochs: int = parameter(30, "", (1, 1000), "Passes over all samples so far, after each round.")


class PpoConfig(Schema):
    steps: int = parameter(
        7_000_000, "", (0, 10**10), "Total number of steps, over all environments."
    )
    environments: int = parameter(
        64, "", (1, 1024), "Number of environments that run side by side."
    )
    horizon: int = parameter(128, "", (2, 4096), "Steps of each environment between two updates.")
    epochs: int = parameter(4, "", (1, 50), "Passes over those steps in an update.")
    batches: int = parameter(8, "", (1, 256), "Number of minibatches in each pass.")
    discount: float = parameter(
        0.98, "", (0.5, 0.999), "Factor by which a reward is discounted for each step."
    )
    divergence: float = parameter(
        0.025,
        "",
        (1e-4, 1),
        "KL divergence of an update that the learning rate aims at. It falls toward the end.",
    )
    exploration: float = parameter(0.06, "rad", (0.005, 1), "Noise of a target at the start.")
    entropy: float = parameter(0.002, "", (0, 1), "Weight of the reward for keeping that noise.")
    promotion: float = parameter(
        0.7,
        "",
        (0, 1),
        "Share of the time in successful episodes at which the curriculum advances.",
    )
    saving_period: float = parameter(120, "s", (0, 3600), "Wall time between two checkpoints.")


class TrainingConfig(Schema):
    policy: PolicyConfig
    environment: EnvironmentConfig
    reward: RewardConfig
    imitation: ImitationConfig
    ppo: PpoConfig
    sim: SimConfig

    @classmethod
    def for_robot(
        cls, robot: Robot, settings: Mapping[str, Any] | None = None, source: str = "config"
    ) -> "TrainingConfig":
        defaults = scaled_defaults(cls, robot.com_height / NOMINAL_COM_HEIGHT)
        defaults = {name: value for name, value in defaults.items() if not name.startswith("sim.")}
        defaults |= _slowed_for_knees(robot, defaults)
        config = configure(cls, defaults | flatten(settings or {}), source)
        if config.sim.plant != "mujoco":
            raise InputError(f"{source}: sim.plant: training runs in mujoco alone")
        return config


def _slowed_for_knees(robot: Robot, usual: Mapping[str, float]) -> dict[str, float]:
    """A robot with slow knees takes the same steps in more time, and so has lower top speeds.

    It turns as fast as ever, since that asks nothing of the knees.
    """
    needed = lifting_time(robot, usual["environment.swing_height"]) / SPEED_USE
    slower = min(max(needed / usual["policy.step_time"], 1.0), _SLOWEST)
    speeds = {name: usual[name] / slower for name in _TOP_SPEEDS}
    return speeds | {"policy.step_time": slower * usual["policy.step_time"]}


def interface_of(robot: Robot, config: PolicyConfig) -> Interface:
    """The policy drives the legs, and springs hold the rest."""
    torque = robot.weight * robot.leg_length
    steady = _STEADY * robot.free_inertias / ControlConfig().period / config.damping
    stiffness = np.min([_HOLD * robot.torque_limits, steady], axis=0, initial=torque)
    for leg in robot.legs:
        shares = [config.ankle_stiffness if "ankle" in p else config.stiffness for p in leg.parts]
        stiffness[list(leg.joints)] = torque * np.array(shares)
    return Interface(
        robot=robot.name,
        mass=robot.weight / GRAVITY,
        hip_height=robot.hip_height,
        joints=robot.joint_names,
        driven=tuple(robot.joint_names[joint] for leg in robot.legs for joint in leg.joints),
        stance=tuple(robot.stance),
        stiffness=tuple(stiffness),
        damping=tuple(config.damping * stiffness),
        reach=_REACH,
        rate=RATE,
        step_time=config.step_time,
        ramp_time=config.ramp_time,
        lowest=(-config.max_backward, -config.max_sideways, -config.max_yaw_rate),
        highest=(config.max_forward, config.max_sideways, config.max_yaw_rate),
        observations=layout(len(robot.leg_joints)),
    )
