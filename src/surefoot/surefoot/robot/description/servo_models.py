"""Common servos, as identified by Duclusaud et al. (2025) in Rhoban's BAM.

Each is a DC motor under a proportional loop. Its firmware sets the duty cycle to `gain` times the
error, and the motor gives τ = k·(duty·voltage − k·velocity)/R.
"""

from typing import NamedTuple


class ServoModel(NamedTuple):
    torque_constant: float  # k [N·m/A]
    resistance: float  # R [Ω]
    rotor_inertia: float  # [kg·m²]
    dry_friction: float  # [N·m]
    viscous_friction: float  # [N·m·s/rad]
    duty_per_radian: float  # for each unit of the firmware's P gain
    most_duty: float
    voltage: float  # [V] of the usual supply
    p_gain: float = 32  # as it leaves the factory

    def values(self, voltage: float | None, p_gain: float | None) -> dict[str, dict[str, float]]:
        """Return what it stands for in each block of a robot file."""
        stall = self.torque_constant * (voltage or self.voltage) / self.resistance
        damping = self.torque_constant**2 / self.resistance
        return {
            "actuators": {
                "stiffness": stall * self.duty_per_radian * (p_gain or self.p_gain),
                "damping": damping,
                "rotor_inertia": self.rotor_inertia,
            },
            "limits": {
                "effort": self.most_duty * stall,
                "velocity": self.most_duty * stall / damping,
            },
            "dynamics": {"friction": self.dry_friction, "damping": self.viscous_friction},
        }


SERVO_MODELS = {
    "MX-64": ServoModel(1.62, 3.95, 0.0120, 0.090, 0.012, 0.158, 0.9625, 12.0),
    "MX-106": ServoModel(2.19, 2.96, 0.0266, 0.104, 0.035, 0.158, 0.9625, 12.0),
    "STS3215": ServoModel(1.21, 2.68, 0.0284, 0.052, 0.059, 0.166, 0.97, 7.4),
}
