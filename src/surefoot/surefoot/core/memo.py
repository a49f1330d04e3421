"""Results that take long to work out, kept in the user's cache folder for later runs and for the
other nodes. Each is a JSON file, named by a digest of all that it depends on.
"""

import functools
import hashlib
import json
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from surefoot.core.files import atomic

_MOST = 2000  # files, beyond which the older half goes
_PACKAGE = Path(__file__).parents[1]


def remembered(inputs: Iterable[bytes | str], work_out: Callable[[], Any]) -> Any:
    """Return the result as JSON gives it back. It may also depend on `core` and `robot`."""
    digest = hashlib.sha256(_code())
    for each in (work_out.__qualname__, *inputs):
        digest.update(
            hashlib.sha256(
                each.encode(errors="surrogatepass") if isinstance(each, str) else each
            ).digest()
        )
    path = user_cache_path("surefoot") / "results" / f"{digest.hexdigest()[:32]}.json"
    with suppress(OSError, ValueError):
        return json.loads(path.read_bytes())
    text = json.dumps(work_out(), default=lambda array: array.tolist())
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        _make_room(path.parent)
        with atomic(path) as partial:
            partial.write_text(text, encoding="ascii")
    return json.loads(text)


def file_stamp(path: Path | None) -> str:
    """Return what changes whenever a file does, and is far quicker to get than its content."""
    with suppress(OSError):
        if path:
            status = path.stat()
            return f"{path} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    return ""


@functools.cache
def _code() -> bytes:
    files = sorted(path for part in ("core", "robot") for path in (_PACKAGE / part).rglob("*.py"))
    return "".join(map(file_stamp, files)).encode(errors="surrogatepass")


def _make_room(folder: Path) -> None:
    if len(files := list(folder.iterdir())) > _MOST:
        for path in sorted(files, key=os.path.getmtime)[: _MOST // 2]:
            path.unlink()
