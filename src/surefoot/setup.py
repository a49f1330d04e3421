"""For colcon. pip reads the pyproject.toml at the root of the repository instead."""

from pathlib import Path

from setuptools import find_packages, setup


def shared(folder: str, pattern: str) -> tuple[str, list[str]]:
    return f"share/surefoot/{folder}", list(map(str, Path(folder).glob(pattern)))


setup(
    name="surefoot",
    version="0.1.0",
    packages=find_packages(include=["surefoot*"]),
    package_data={"surefoot": ["py.typed", "tools/runs/*.html", "tools/view/*.js"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/surefoot"]),
        ("share/surefoot", ["package.xml"]),
        shared("config", "*.yaml"),
        shared("config", "*.json"),
        shared("config/policies", "*.onnx"),
        shared("config/primitives", "*.dmp"),
        shared("urdf", "*.urdf"),
        ("share/surefoot/surefoot_msgs/msg", shared("msg", "*.msg")[1]),
    ],
    extras_require={"test": ["pytest"]},
    entry_points={"console_scripts": ["surefoot = surefoot.cli:main"]},
)
