"""For colcon. pip reads the pyproject.toml at the root of the repository instead."""

from pathlib import Path

from setuptools import find_packages, setup


def shared(folder: str, pattern: str) -> tuple[str, list[str]]:
    return f"share/surefoot_ros/{folder}", list(map(str, Path(folder).glob(pattern)))


setup(
    name="surefoot_ros",
    version="0.1.0",
    packages=find_packages(include=["surefoot_ros*"]),
    package_data={"surefoot_ros": ["py.typed", "*.xml"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/surefoot_ros"]),
        ("share/surefoot_ros", ["package.xml"]),
        shared("launch", "*.launch.py"),
        shared("config/ros", "*.*"),
    ],
    extras_require={"test": ["pytest"]},
    entry_points={"console_scripts": ["nodes = surefoot_ros.process:main"]},
)
