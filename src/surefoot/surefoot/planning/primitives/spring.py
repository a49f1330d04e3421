"""A DMP's transformation system: a damped spring that a forcing term drives.

    z″ = K·(f − z) − 2ζ√K·z′,    f(s) = Σ wᵢψᵢ(s) / Σ ψᵢ(s)

The phase s goes from 0 to 1 with the time, and z is the motion's departure from its attractor.
All of that is linear in the weights. So they are fitted to the positions themselves by least
squares, and a noisy demonstration is never differentiated.
"""

import math

import numpy as np
import scipy

from surefoot.core.signals import Array
from surefoot.planning.primitives.file import Fitting

LEAST_JERK = 1.875  # the top speed on that path, over the mean
_LEAST_STEPS, _STEPS_PER_BASIS = 1000, 8  # stored weights depend on these
_RIDGE = 1e-10  # of the mean diagonal
_ENDING = 1e6  # weight of the goal, to the 1 of any other sample


def phases(fitting: Fitting) -> Array:
    """Return those at which all is computed, both ends included."""
    return np.linspace(0, 1, max(_LEAST_STEPS, _STEPS_PER_BASIS * fitting.basis) + 1)


def least_jerk(phase: Array) -> Array:
    """Return the share of the way that the attractor has come."""
    s = np.clip(phase, 0.0, 1.0)
    return s**3 * (10 - 15 * s + 6 * s * s)


def fit_weights(fitting: Fitting, departures: Array) -> Array:
    responses = _respond(fitting, _forcings(fitting))
    normal = responses.T @ responses
    normal += _RIDGE * np.diag(normal).mean() * np.eye(len(normal))
    if not fitting.rhythmic:
        normal += _ENDING * np.outer(responses[-1], responses[-1])
    return scipy.linalg.cho_solve(scipy.linalg.cho_factor(normal), responses.T @ departures)


def departures(fitting: Fitting, weights: Array) -> Array:
    return _respond(fitting, _forcings(fitting) @ weights)


def from_rest(fitting: Fitting, forcing: Array, step: float) -> Array:
    """Integrate by central differences. `forcing` has a row for each `step` of the phase."""
    k, d = fitting.stiffness * step**2, fitting.damping_ratio * math.sqrt(fitting.stiffness) * step
    bands = np.repeat([[1 + d], [k - 2], [1 - d]], len(forcing) - 1, axis=1)
    moved = scipy.linalg.solve_banded((2, 0), bands, k * forcing[:-1], check_finite=False)
    return np.vstack([np.zeros_like(forcing[:1]), moved])


def settling(fitting: Fitting, share: float) -> float:
    """Return the phase within which a step's error falls to about this share."""
    ratio = fitting.damping_ratio
    decay = math.sqrt(fitting.stiffness) * (ratio - math.sqrt(max(ratio**2 - 1, 0.0)))
    return (3 - math.log(share)) / decay


def _respond(fitting: Fitting, forcing: Array) -> Array:
    if not fitting.rhythmic:
        return from_rest(fitting, forcing, 1 / (len(forcing) - 1))
    spectrum = np.fft.rfft(forcing[:-1], axis=0)  # of the steady cycle
    s = 2j * np.pi * np.arange(len(spectrum))[:, None] / math.sqrt(fitting.stiffness)
    cycle = np.fft.irfft(spectrum / (1 + 2 * fitting.damping_ratio * s + s * s), axis=0)
    return np.vstack([cycle, cycle[:1]])


def _forcings(fitting: Fitting) -> Array:
    """Return Gaussians and a kick at the start as columns, or von Mises functions for a cycle."""
    phase, count = phases(fitting)[:, None], fitting.basis
    if fitting.rhythmic:
        distances = np.sin(np.pi * (phase - np.arange(count) / count)) * count / np.pi
    else:
        distances = phase * (count - 1) - np.arange(count)
    basis = np.exp(-np.minimum((distances / fitting.width) ** 2 / 2, 50.0))  # no slow denormals
    basis /= basis.sum(axis=1, keepdims=True)
    return basis if fitting.rhythmic else np.c_[basis, (phase == 0) * len(phase) / count]
