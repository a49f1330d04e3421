"""Finding Gazebo, and running its server as a child process.

Gazebo comes with a Python and libraries of its own, which cannot be loaded beside Surefoot's.
"""

import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import uuid
import weakref
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import BinaryIO, cast

from surefoot.core.errors import InputError, RunError
from surefoot.sim.gazebo import server
from surefoot.sim.gazebo.sdf import write_sdf
from surefoot.sim.rigid.engine import World

VARIABLE = "SUREFOOT_GAZEBO"
_PACKAGES = "gz-sim-python=10", "gz-math-python"
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


def find_gazebo() -> Path:
    """Return the conda environment that has Gazebo's Python bindings."""
    if given := os.environ.get(VARIABLE):
        places = [Path(given).absolute()]
    else:
        places = [Path(sys.prefix, "gazebo"), Path(sys.prefix)]
        places += [Path(active) for active in [os.environ.get("CONDA_PREFIX")] if active]
        places += [Path(command).parents[1] for command in [shutil.which("gz")] if command]
    for place in places:
        modules = place.glob("lib/python3*/site-packages/gz/*")
        if {module.name.partition(".")[0] for module in modules} >= {"sim", "math"}:
            return place
    cause = f"{VARIABLE}: {given} has no Gazebo 10" if given else "Gazebo 10 is not installed"
    command = ["micromamba", "create", "-p", str(places[0]), "-c", "conda-forge", *_PACKAGES]
    hint = "" if given else f", or name a conda environment that has it in {VARIABLE}"
    raise InputError(f"{cause}; run: {shlex.join(command)}{hint}")


class GazeboProcess:
    """It ends when it is closed or collected, and when its parent dies, which closes its input."""

    def __init__(self, world: World) -> None:
        prefix = find_gazebo()
        resources = ExitStack()
        self.close = weakref.finalize(self, resources.close)
        folder = Path(resources.enter_context(TemporaryDirectory(prefix="surefoot-")))
        self._output = resources.enter_context(TemporaryFile())  # noqa: SIM115
        reading, writing = os.pipe()
        self._replies = resources.enter_context(os.fdopen(reading, "rb"))
        arguments = write_sdf(world, folder), len(world.bodies) - 1, writing
        try:
            self.child = subprocess.Popen(
                [prefix / "bin/python3", "-I", server.__file__, *map(str, arguments)],
                stdin=subprocess.PIPE,
                stdout=self._output,
                stderr=self._output,
                pass_fds=[writing],
                env=_environment(prefix, folder),
                start_new_session=True,  # so that Ctrl-C is for the parent to handle
            )
        except OSError as error:
            raise RunError(f"Gazebo cannot start: {error.filename}: {error.strerror}") from None
        finally:
            os.close(writing)
        resources.callback(_end, self.child)
        self._requests = cast(BinaryIO, self.child.stdin)
        self.receive()

    def send(self, values: Sequence[float]) -> None:
        try:
            server.send(self._requests, values)
        except BrokenPipeError:
            raise self._failure() from None

    def receive(self) -> tuple[float, ...]:
        try:
            return server.receive(self._replies)
        except EOFError:
            raise self._failure() from None

    def _failure(self) -> RunError:
        _end(self.child, patience=5)
        status = self.child.returncode
        cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        self._output.seek(0)
        lines = _COLOUR.sub("", self._output.read().decode(errors="replace")).strip().splitlines()
        said = f"; it last said: {lines[-1].strip()[:300]}" if lines else ""
        return RunError(f"Gazebo stopped ({cause}){said}")


def _environment(prefix: Path, home: Path) -> dict[str, str]:
    """Nothing is inherited: a sourced ROS has other libraries, and GZ_RELAY leaves the machine."""
    return {
        "PATH": str(prefix / "bin"),
        "HOME": str(home),  # where Gazebo writes its logs
        "GZ_IP": "127.0.0.1",
        "GZ_PARTITION": f"surefoot-{uuid.uuid4().hex}",
    }


def _end(child: "subprocess.Popen[bytes]", patience: float = 0) -> None:
    with suppress(subprocess.TimeoutExpired):
        child.wait(patience)
    child.kill()
    child.communicate()
