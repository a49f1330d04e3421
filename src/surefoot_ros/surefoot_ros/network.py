"""Keeping a simulated graph on this machine, and apart from other graphs."""

import os
import random
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

from surefoot.errors import InputError, RunError

_HUMBLE, _JAZZY = 3, 7  # major versions of rclpy
_DOMAINS = range(1, 102)  # whose ports lie below Linux's ephemeral range
# DDS gives each domain 250 ports from 7400 on. The first participant listens on the tenth.
_FIRST_PORT, _PORTS, _FIRST_PARTICIPANT = 7400, 250, 10


def localhost() -> dict[str, str]:
    """Return the environment variables that keep a process's ROS traffic on this machine."""
    rclpy = int(version("rclpy").partition(".")[0])
    profiles = f"{'FASTRTPS' if rclpy <= _JAZZY else 'FASTDDS'}_DEFAULT_PROFILES_FILE"
    return {
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
        "ROS_STATIC_PEERS": "",
        profiles: str(Path(__file__).with_name("loopback.xml")),
    } | ({"ROS_LOCALHOST_ONLY": "1"} if rclpy <= _HUMBLE else {})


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
