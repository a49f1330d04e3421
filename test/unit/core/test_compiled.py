"""Structs that Python and kernels share, and the caches that outlive a run."""

import copy
import os
import subprocess
import sys

import numpy as np
import pytest

import surefoot
from surefoot.core.compiled import Struct, entry
from surefoot.core.memo import file_stamp, remembered
from surefoot.core.poses import Pose
from surefoot.core.signals import Array


class Inner(Struct):
    values: Array


class Outer(Struct):
    flag: bool
    count: int
    place: Pose
    inner: Inner

    @entry
    def move(self, by: complex) -> float:
        self.flag, self.count = not self.flag, self.count + 1
        self.place = Pose(self.place.xy + by, self.place.z, self.place.yaw, self.place.slope)
        self.inner.values[0] += 1
        return self.inner.values[-1]


def test_python_and_a_kernel_see_the_same_state():
    outer = Outer()
    outer.inner, outer.place = Inner(), Pose(1 + 2j, 3.0, 4.0, 5j)
    outer.inner.values = np.array([1.0, 7.0])
    assert outer.move(0.5j) == 7
    assert (outer.flag, outer.count, outer.place) == (True, 1, (1 + 2.5j, 3, 4, 5j))
    assert outer.inner.values.tolist() == [2, 7]
    outer.inner.values = np.arange(5.0)
    assert outer.move(0j) == 4


@pytest.mark.parametrize("values", [np.arange(4), np.zeros((2, 2)), np.zeros(4)[::2]])
def test_an_array_that_a_kernel_would_misread_is_refused(values):
    with pytest.raises((TypeError, ValueError)):
        Inner().values = values


def test_a_struct_is_not_copied_with_its_addresses():
    with pytest.raises(TypeError, match="cannot be copied"):
        copy.deepcopy(Inner())


def test_a_kernel_is_compiled_again_when_what_it_calls_changes(tmp_path):
    """Numba's own cache misses a callee in another file."""
    package, head = tmp_path / "surefoot_trial", "from surefoot.core.compiled import compiled\n"
    package.mkdir()
    (tmp_path / "surefoot").symlink_to(surefoot.__path__[0])
    caller = "from surefoot_trial.callee import g\n@compiled\ndef f():\n    return g()\n"
    (package / "caller.py").write_text(head + caller)
    program = "from surefoot_trial.caller import f; print(f(), sum(f.stats.cache_hits.values()))"

    def result(value):
        (package / "callee.py").write_text(f"{head}@compiled\ndef g():\n    return {value}\n")
        return subprocess.check_output([sys.executable, "-Bc", program], cwd=tmp_path).split()

    assert [result(1), result(1), result(2)] == [[b"1", b"0"], [b"1", b"1"], [b"2", b"0"]]


def test_a_result_is_kept_until_its_file_changes_or_the_record_is_damaged(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    (file := tmp_path / "a.urdf").write_text("one")
    calls = []

    def ask():
        return remembered([file_stamp(file)], lambda: calls.append(1) or file.read_text())

    assert (ask(), ask(), len(calls)) == ("one", "one", 1)
    (edited := tmp_path / "b.urdf").write_text("other")
    os.utime(edited, ns=(0, file.stat().st_mtime_ns))  # as `cp -p` and archives leave it
    edited.replace(file)
    assert ask() == "other"
    for record in tmp_path.rglob("*.json"):
        record.write_text("{")
    assert (ask(), len(calls)) == ("other", 3)


def test_a_cache_that_cannot_be_written_costs_only_time(tmp_path, monkeypatch):
    (file := tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(file))
    assert remembered(["a"], lambda: np.arange(2)) == [0, 1]
