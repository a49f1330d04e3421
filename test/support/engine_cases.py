"""The other simulators as test cases. A missing Gazebo fails its cases, and skips none."""

from importlib.util import find_spec

import pytest

needs_pybullet = pytest.mark.skipif(not find_spec("pybullet"), reason="needs the pybullet extra")
GAZEBO = pytest.param("gazebo", marks=pytest.mark.gazebo)
each_engine = pytest.mark.parametrize(
    "engine", [pytest.param("pybullet", marks=needs_pybullet), GAZEBO]
)
each_engine_slowly = pytest.mark.parametrize(
    "engine", [pytest.param("pybullet", marks=[needs_pybullet, pytest.mark.slow]), GAZEBO]
)
