"""What Linux offers a process that has to be on time: priority, locked memory, and a core."""

import ctypes
import os
from contextlib import suppress
from enum import IntEnum
from pathlib import Path

_MCL_CURRENT, _MCL_ONFAULT = 1, 4
_ISOLATED = Path("/sys/devices/system/cpu/isolated")
_LIMITS = {"real-time priority": "rtprio 98", "locked memory": "memlock unlimited"}


class Urgency(IntEnum):
    """A real-time priority, below the 50 of ros2_control and of the kernel's interrupts."""

    NONE = 0
    PLANNING = 40
    STAGES = 44
    BRIDGE = 46
    ROBOT = 48  # a simulated one, whose time has to run as a real one's would


def claim(urgency: Urgency) -> str:
    """Take what is permitted, for all threads. Return a line of advice if anything is not.

    Call it once the process has started up, or compiling would hold up the whole computer.
    """
    isolated = isolated_cores() if urgency > Urgency.PLANNING else set()
    if os.sched_getaffinity(0) != set(range(os.cpu_count() or 0)) - isolated:
        isolated = set()  # the user has chosen its cores
    refused = []
    for thread in map(int, os.listdir("/proc/self/task")):  # noqa: PTH208
        with suppress(OSError):  # a container may not reach those cores
            if isolated:
                os.sched_setaffinity(thread, isolated)
        try:
            os.sched_setscheduler(thread, os.SCHED_RR, os.sched_param(urgency))
        except ProcessLookupError:
            pass
        except OSError:
            refused = ["real-time priority"]
    # Future pages are left out, since beyond the limit the process could then get no more.
    if ctypes.CDLL(None).mlockall(_MCL_CURRENT | _MCL_ONFAULT):
        refused.append("locked memory")
    return advice(refused)


def advice(refused: list[str]) -> str:
    if not refused:
        return ""
    lines = " and ".join(f'"<user> - {_LIMITS[each]}"' for each in refused)
    return (
        f"runs without {' and '.join(refused)}, so other programs can make it late; "
        f"add {lines} to /etc/security/limits.conf, and log in again"
    )


def isolated_cores(listing: Path = _ISOLATED) -> set[int]:
    """Return those that the kernel's `isolcpus` keeps free of other programs."""
    with suppress(OSError):
        spans = [part.split("-") for part in listing.read_text().strip().split(",") if part]
        return {core for span in spans for core in range(int(span[0]), int(span[-1]) + 1)}
    return set()
