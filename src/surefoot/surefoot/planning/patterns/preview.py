"""The CoM's path by ZMP preview control, after Kajita et al. (2003)."""

import itertools

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.linalg import expm, solve_discrete_are

from surefoot.core.signals import Pendulum, Points
from surefoot.planning.patterns.generator import Horizon, PatternGenerator
from surefoot.robot.model.robot import Robot
from surefoot.robot.sections.planning import PatternConfig


class PreviewGenerator(PatternGenerator):
    """LQ tracking of the coming ZMP reference, with the state (CoM, DCM, ZMP) and the input ż.

    The paper's cart-table model has the jerk as its input, and its law integrates the ZMP error.
    Cost: Σ (z − z_ref)² + (T·ż)², where T is the smoothing time. With the Riccati solution P and
    the closed loop A_c = A − B·K, the optimal input is

        ż = −K·x + (R + BᵀPB)⁻¹ · Σⱼ Bᵀ (A_cᵀ)ʲ⁻¹ Cᵀ · z_ref[k + j].
    """

    def __init__(self, robot: Robot, period: float, config: PatternConfig) -> None:
        super().__init__(robot, period)
        omega = self.omega
        continuous = np.diag([-omega, omega, 0, 0]) + np.diag([omega, -omega, 1], k=1)
        discrete = expm(continuous * period)
        A, B, C = discrete[:3, :3], discrete[:3, 3:], np.array([[0.0, 0.0, 1.0]])
        R = config.preview_smoothing**2
        P = solve_discrete_are(A, B, C.T @ C, R)
        curvature = R + (B.T @ P @ B).item()
        K = B.T @ P @ A / curvature
        self._B, self._closed_loop = B, A - B @ K

        gains, costate = [], C.T
        for _ in range(round(config.preview_time / period)):
            gains.append((B.T @ costate).item() / curvature)
            costate = self._closed_loop.T @ costate
        # Beyond the preview the reference is taken to stay, so the last gain stands for the rest.
        gains[-1] += K.sum() - sum(gains)
        self._gains = np.array(gains)

    def generate(self, start: Pendulum, horizon: Horizon) -> tuple[Points, Points, Points]:
        ahead = np.pad(horizon.zmp[1:], (0, len(self._gains)), mode="edge")
        feedforward = sliding_window_view(ahead, len(self._gains)) @ self._gains
        states = np.empty((len(horizon.zmp), 3), dtype=complex)
        states[0] = start.com, start.dcm, start.zmp
        states[1:] = self._B.T * feedforward[:-1, None]
        for before, after in itertools.pairwise(states):
            after += self._closed_loop @ before
        return states[:, 0], states[:, 1], states[:, 2]
