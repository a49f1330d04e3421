"""Keeping a graph on this computer, and a real robot's graph apart from simulated ones."""

import os
import random
import re
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

from surefoot.core.errors import InputError, RunError
from surefoot_ros import cyclone

_HUMBLE, _JAZZY = 3, 7  # major versions of rclpy
_DOMAINS = range(1, 102)  # whose ports lie below Linux's ephemeral range
# DDS gives each domain 250 ports from 7400 on. The first participant listens on the tenth.
_FIRST_PORT, _PORTS, _FIRST_PARTICIPANT = 7400, 250, 10
_REAL = "/real"
_PROFILES = str(Path(__file__).with_name("loopback.xml"))

CONFINABLE = "rmw_fastrtps_cpp", "rmw_fastrtps_dynamic_cpp", "rmw_cyclonedds_cpp"
INHERITED = dict(os.environ)  # the network as the user set it up


def real_namespace(namespace: str) -> str:
    """Return where the real robot of this namespace has its nodes, topics and services."""
    return f"{_REAL}/{namespace.strip('/')}".rstrip("/")


def is_real(name: str) -> bool:
    return f"/{name.strip('/')}/".startswith(f"{_REAL}/")


def outside_real(name: str) -> str:
    """Return what a full name would be if the real robot's namespace did not lie under /real."""
    return (name.removeprefix(_REAL) or "/") if is_real(name) else name


def check_namespace(namespace: str) -> None:
    if not re.fullmatch(r"/?([A-Za-z_]\w*(/[A-Za-z_]\w*)*)?", namespace, re.ASCII):
        raise InputError(f'--namespace: should be like robot_1 or lab/robot_1, not "{namespace}"')


def refuse_real(namespace: str) -> None:
    if is_real(namespace):
        raise InputError(f"namespace: {_REAL} is kept for real robots; give a simulation another")


def confinement() -> dict[str, str]:
    """Return the environment variables with which DDS talks on 127.0.0.1 alone.

    They override whatever else could lead it outside. A discovery range of LOCALHOST would not do:
    it stops multicast, but DDS may still answer a peer that knows the address.
    """
    return {
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "SYSTEM_DEFAULT",
        "ROS_LOCALHOST_ONLY": "0",
        "ROS_STATIC_PEERS": "",
        "ROS_DISCOVERY_SERVER": "",
        "ROS2_EASY_MODE": "",
        "FASTDDS_ENVIRONMENT_FILE": "",
        "SKIP_DEFAULT_XML_FILE": "1",
        "FASTDDS_DEFAULT_PROFILES_FILE": "",
        "FASTRTPS_DEFAULT_PROFILES_FILE": "",
        _profiles_variable(): _PROFILES,
        cyclone.VARIABLE: cyclone.LOOPBACK_ALONE,
    }


def is_confined() -> bool:
    return confinement().items() <= os.environ.items()


def localhost() -> dict[str, str]:
    """Return the environment variables that keep a process's ROS traffic on this machine."""
    # Humble names loopback itself. The user's interfaces would be added to that, or clash with it.
    own = "" if (humble := _rclpy() <= _HUMBLE) else INHERITED.get(cyclone.VARIABLE, "")
    return {
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
        "ROS_STATIC_PEERS": "",
        _profiles_variable(): _PROFILES,
        cyclone.VARIABLE: cyclone.with_many_processes(own),
    } | ({"ROS_LOCALHOST_ONLY": "1"} if humble else {})


@contextmanager
def private_domain() -> Iterator[str]:
    """Yield `ROS_DOMAIN_ID`, or else a free domain.

    Holding the domain's last port keeps other runs out of it, even before DDS is up.
    """
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as claim:
        yield str(_claim_domain(claim))


def asked_domain() -> str:
    asked = os.environ.get("ROS_DOMAIN_ID", "")
    if asked and (not asked.isdecimal() or int(asked) > 231):
        raise InputError(f'ROS_DOMAIN_ID: should be from 0 to 231, not "{asked}"')
    return asked


def _rclpy() -> int:
    return int(version("rclpy").partition(".")[0])


def _profiles_variable() -> str:
    return f"{'FASTRTPS' if _rclpy() <= _JAZZY else 'FASTDDS'}_DEFAULT_PROFILES_FILE"


def _claim_domain(claim: socket.socket) -> int:
    if asked := asked_domain():
        if not _bind(claim, int(asked), _PORTS - 1):
            raise InputError(f"ROS_DOMAIN_ID: another run uses domain {asked}; change or unset it")
        return int(asked)
    for domain in random.sample(_DOMAINS, len(_DOMAINS)):
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
            if _bind(probe, domain, _FIRST_PARTICIPANT) and _bind(claim, domain, _PORTS - 1):
                return domain
    raise RunError("no ROS domain is free")


def _bind(candidate: socket.socket, domain: int, offset: int) -> bool:
    try:
        candidate.bind(("127.0.0.1", _FIRST_PORT + _PORTS * domain + offset))
    except OSError:
        return False
    return True
