import pytest

from surefoot.cli.teleop import sticks_of


@pytest.mark.parametrize(
    ("typed", "sticks"),
    [
        *[(forward, (1, 0, 0)) for forward in (b"w", b"W", b"sw", b"\x1b[A", b"\x1bOA")],
        *[(left, (0, 0, 1)) for left in (b"a", b"\x1b[D", b"\x1bOD")],
        # Space, Escape, F4, Shift with an arrow, Alt with a letter, and an accent.
        *[
            (it, (0, 0, 0))
            for it in (b"w ", b"\x1b", b"\x1bOS", b"\x1b[1;2D", b"\x1bw", b"\xc3\xa9")
        ],
    ],
)
def test_only_its_own_keys_drive(typed, sticks):
    assert sticks_of(typed) == sticks
