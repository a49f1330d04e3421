"""Keeping compiled kernels in `__pycache__`, or wherever Numba finds a folder to write to."""

import functools
import hashlib
import pickle
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from surefoot.core.files import WriteError, atomic

_ROOT = Path(__file__).parents[3]
_IMPORT = re.compile(rb"^from (surefoot[\w.]*) import", re.MULTILINE)


class KernelCache(FunctionCache):
    """Has one file for each kernel and signature.

    Numba's own would keep a kernel whose callees have changed in another file, and its index can
    mix up two signatures that two nodes compile at once. It also imports all of the compiler.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._source = Path(function.__code__.co_filename)
        self._stem = f"{self._source.stem}.{function.__qualname__}"

    def load_overload(self, signature: Any, context: Any) -> Any:
        with suppress(OSError):
            content, stamp = self._path(signature, context.codegen()).read_bytes(), self._stamp
            if content.startswith(stamp):
                rtsys.initialize(context)
                return self._impl.rebuild(context, pickle.loads(content[len(stamp) :]))
        _say_once()
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        if self._impl.check_cachable(result):
            with suppress(WriteError), atomic(self._path(signature, result.codegen)) as path:
                path.write_bytes(self._stamp + dumps(self._impl.reduce(result)))

    @property
    def _stamp(self) -> bytes:
        return source_stamp(self._source) + numba.__version__.encode() + b"\n"

    def _path(self, signature: Any, codegen: Any) -> Path:
        key = repr((signature, codegen.magic_tuple(), sys.implementation.cache_tag))
        return Path(
            self.cache_path, f"{self._stem}.{hashlib.sha256(key.encode()).hexdigest()[:16]}.nbc"
        )


@functools.cache
def _say_once() -> None:
    if sys.stderr and sys.stderr.isatty():
        print("surefoot: compiling, which takes a minute or two, once", file=sys.stderr)


@functools.cache
def source_stamp(file: Path) -> bytes:
    """Return a digest of a file, and of all that it imports of `core` or of other kernels."""
    found, pending = {file}, [file]
    while pending:
        imported = _read(pending.pop())[1] - found
        found |= imported
        pending += [each for each in imported if _read(each)[0]]
    return hashlib.sha256(b"".join(_read(each)[0] for each in sorted(found))).digest()


@functools.cache
def _read(file: Path) -> tuple[bytes, set[Path]]:
    """Return its digest, or nothing if no kernel can depend on it, and the files it imports."""
    source = file.read_bytes()
    if b"compiled" not in source and _ROOT / "surefoot/core" not in file.parents:
        return b"", set()
    modules = (_ROOT / name.decode().replace(".", "/") for name in _IMPORT.findall(source))
    files = {m / "__init__.py" if m.is_dir() else m.with_suffix(".py") for m in modules}
    return hashlib.sha256(source).digest(), files
