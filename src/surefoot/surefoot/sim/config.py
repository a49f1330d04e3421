"""The simulator's parameters. Their defaults are the standard conditions."""

from surefoot.schema import Schema, option, parameter

PHYSICS_STEP = 0.001  # [s]


class SimConfig(Schema):
    friction: float = parameter(0.8, "", (0.05, 2), "Friction between soles and ground.")
    delay: int = parameter(1, "ticks", (0, 50), "Time from a sensor sample to its command.")
    drop_rate: float = parameter(0, "", (0, 0.5), "Share of the samples that get lost.")
    mass_scale: float = parameter(1.03, "", (0.5, 2), "True mass of each link over the model's.")
    foot_sensors: bool = option(False, "Give the controller the wrench on each foot.")
    imu_yaw: float = parameter(0, "rad", (-7, 7), "The yaw that the IMU reports at the start.")
    angle_noise: float = parameter(1e-4, "rad", (0, 0.1), "Noise of encoders and IMU angles.")
    velocity_noise: float = parameter(1e-2, "rad/s", (0, 10), "Noise of joint velocities.")
    torque_noise: float = parameter(0.1, "N·m", (0, 100), "Noise of joint and foot torques.")
    force_noise: float = parameter(1, "N", (0, 1000), "Noise of the foot sensors' forces.")
    gyro_noise: float = parameter(3e-3, "rad/s", (0, 10), "Noise of the gyroscope.")
    accelerometer_noise: float = parameter(5e-2, "m/s²", (0, 100), "Noise of the accelerometer.")


class PaceConfig(Schema):
    lockstep: bool = option(True, "Wait for each command, rather than run freely as a robot does.")
    real_time: bool = option(
        True, "In lockstep, never outrun the wall clock. A scenario always may."
    )
    patience: float = parameter(
        3, "s", (0.1, 3600), "Wall time after which lockstep goes on without a silent node."
    )
