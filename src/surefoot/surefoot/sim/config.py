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


class SceneConfig(Schema):
    angle_deg: float = parameter(15, "°", (0.1, 60), "Of the ramps in `slope`.")
    rise: float = parameter(0.15, "m", (0.005, 1), "Of each of the `stairs`.")
    tread: float = parameter(0.3, "m", (0.05, 2), "Depth of each of the `stairs`.")
    steps: int = parameter(5, "", (1, 50), "Number of `stairs` up, and again down.")
    unevenness: float = parameter(0.02, "m", (0.001, 0.3), "Most rise and dip of `rough` ground.")
    stone: float = parameter(0.35, "m", (0.05, 2), "Side of each of the square `stones`.")
    gap: float = parameter(0.1, "m", (0.001, 2), "Between the `stones`.")
    stone_height: float = parameter(0.05, "m", (0, 0.3), "Most rise and dip of the `stones`.")
    height: float = parameter(0.1, "m", (0.005, 1), "Of the `hurdle`.")
    length: float = parameter(10, "m", (2, 50), "Of the `maze`, in cells of 2 m.")
    width: float = parameter(6, "m", (2, 50), "Of the `maze`, in an odd number of cells.")


class CameraConfig(Schema):
    link: str = option("", "The link that looks along its x, or its z if it is named optical.")
    pitch_deg: float = parameter(
        55, "°", (0, 90), "With no link: it looks down so, from the chest."
    )
    horizontal_deg: float = parameter(120, "°", (10, 360), "Field of view.")
    vertical_deg: float = parameter(110, "°", (10, 180), "Field of view.")
    rays: int = parameter(8000, "", (100, 300_000), "In each cloud.")
    rate: float = parameter(10, "Hz", (0.5, 50), "Of the clouds.")
    range: float = parameter(4, "m", (0.2, 20), "Beyond which a point is not a number.")
    noise: float = parameter(0.003, "m", (0, 0.1), "Of a range of 1 m. It grows with the square.")
