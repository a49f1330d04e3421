"""Fit the built-in primitives from their demonstrations: `python examples/gestures.py FOLDER`.

Each is the path of the right hand, seen from its shoulder with x forward and z up. They are given
for an arm of length 1, and so suit any robot.
"""

import sys
from pathlib import Path

import numpy as np
from scipy.interpolate import CubicSpline

from surefoot import Primitive

folder, names = Path(sys.argv[1]), ["x", "y", "z"]
angle = np.linspace(0, 2 * np.pi, 200)

# The hand swings from side to side above the shoulder.
tilt = 0.3 * np.sin(angle)
path = np.c_[0 * tilt + 0.58, -0.18 + 0.45 * np.sin(tilt), -0.2 + 0.45 * np.cos(tilt)]
wave = Primitive.fit(np.linspace(0, 1.3, 200), path, names, rhythmic=True, basis=12, arm_length=1)
wave.save(folder / "wave.dmp")

# It reaches out and down, lifts, carries outward and sets down. Move that spot with `goal`.
times, spots = zip(
    (0.0, (0.5, -0.1, -0.5)),
    (1.0, (0.7, 0.05, -0.45)),
    (1.8, (0.68, -0.05, -0.2)),
    (2.6, (0.62, -0.35, -0.2)),
    (3.6, (0.6, -0.42, -0.42)),
    strict=True,
)
time = np.linspace(0, times[-1], 200)
path = CubicSpline(times, spots, bc_type="clamped")(time)
Primitive.fit(time, path, names, basis=25, arm_length=1).save(folder / "reach_and_place.dmp")

# It traces an eight on its side, on a wall before the robot.
path = np.c_[0 * angle + 0.72, -0.15 + 0.25 * np.sin(angle), -0.15 + 0.12 * np.sin(2 * angle)]
eight = Primitive.fit(np.linspace(0, 3, 200), path, names, rhythmic=True, basis=16, arm_length=1)
eight.save(folder / "figure_eight.dmp")
