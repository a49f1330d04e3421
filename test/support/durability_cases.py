"""What the tests of durability share between the tiers."""

import errno
import os
import resource
from contextlib import contextmanager
from unittest import mock

TOO_LARGE = os.strerror(errno.EFBIG)


@contextmanager
def room_for(size):
    """As on a full disk, a write is cut short and the next one fails."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        with mock.patch("sys.dont_write_bytecode", True):  # or an import leaves half a file
            yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}
