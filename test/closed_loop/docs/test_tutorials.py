"""Each tutorial runs from start to end in one shell, as its reader would type it."""

import os
import signal
import subprocess
import sys
from contextlib import suppress

import pytest

from manual import blocks
from surefoot_ros.network import localhost, private_domain
from trial import ROOT, needs

pytestmark = pytest.mark.slow
PATIENCE = 900  # [s]


@pytest.fixture
def follow(tmp_path, monkeypatch):
    """Return a function that runs a tutorial in `tmp_path`, and returns what it printed."""
    needs("example-robot-data")
    monkeypatch.delenv("ROS_DOMAIN_ID", raising=False)  # which other tests have claimed
    (tmp_path / "examples").symlink_to(ROOT / "examples")

    def run(name):
        script = ["set -e"]
        for note, language, text in blocks(f"tutorials/{name}.md"):
            if note.startswith("file: "):
                (tmp_path / note.removeprefix("file: ")).write_text(text)
            elif note == "exits with 1":
                script.append(f"status=0; {text.strip()} || status=$?; test $status = 1")
            elif language == "sh" and note != "by hand":
                script.append(text)
        with private_domain() as domain:
            return shell("\n".join(script), tmp_path, localhost() | {"ROS_DOMAIN_ID": domain})

    return run


def shell(script, folder, network):
    venv = {"VIRTUAL_ENV": sys.prefix, "PATH": f"{sys.prefix}/bin:{os.environ['PATH']}"}
    with (log := folder / "output.txt").open("w") as output:
        process = subprocess.Popen(
            ["bash", "-c", script],
            cwd=folder,
            env=os.environ | venv | network,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        assert process.wait(PATIENCE) == 0, log.read_text()
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    return log.read_text()


def test_the_first_walk(follow, tmp_path):
    follow("first-walk")
    for name in ("curve/report.html", "push/report.html", "fall.html", "stairs.html"):
        assert (tmp_path / "runs" / name).stat().st_size


def test_your_own_robot(follow):
    output = follow("your-robot")
    (quoted,) = (it.text for it in blocks("tutorials/your-robot.md") if it.language == "text")
    ankle, knee = quoted.splitlines()
    assert output.count(knee) > output.count(ankle) > 0  # the first is corrected on the way


def test_from_simulation_to_a_robot(follow, tmp_path):
    assert follow("to-a-robot").count("standing at x") == 2
    assert (tmp_path / "servo/real_controllers.yaml").exists()


def test_research(follow, tmp_path):
    output = follow("research")
    assert (output.count("fell: False steps: 0"), output.count("mm RMS")) == (3, 2)
    assert (tmp_path / "decay.png").exists()
    assert (tmp_path / "tables/state.csv").exists()
