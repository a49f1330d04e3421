"""Having MuJoCo read an MJCF, once the file and all that it includes are within the limits."""

from pathlib import Path
from xml.etree.ElementTree import Element

import mujoco

from surefoot.core.errors import InputError
from surefoot.core.files import read_bytes
from surefoot.robot.description.lfs import refuse_pointer
from surefoot.robot.description.markup import MAX_BYTES, MAX_DEPTH, numbers, parse_xml

MAX_FILES = 100
MAX_ELEMENTS = 200_000  # with every copy that <replicate> and its kin make
_MULTIPLYING = "replicate", "composite", "flexcomp"


def read_spec(path: Path) -> tuple[mujoco.MjSpec, list[Path]]:
    """Return the model, uncompiled, and the XML files that it was read from."""
    survey = _Survey(path)
    if survey.size(survey.read(path), path, 0) > MAX_ELEMENTS:
        raise InputError(f"{path}: expands beyond the limit of {MAX_ELEMENTS:,} elements")
    if path.suffix != ".xml":
        raise InputError(f"{path}: MuJoCo reads only files that end in .xml; rename it")
    try:
        return mujoco.MjSpec.from_file(str(path)), survey.files
    except ValueError as error:
        raise refusal(path, error) from None


def refusal(path: Path, error: ValueError) -> InputError:
    return InputError(f"{path}: MuJoCo cannot load it: {' '.join(str(error).split()):.300}")


class _Survey:
    def __init__(self, main: Path) -> None:
        self._main, self._bytes = main, 0
        self.files: list[Path] = []
        self._models = 1  # elements in the largest model that may be attached

    def read(self, path: Path) -> Element:
        refuse_pointer(path)
        self.files.append(path)
        self._bytes += len(content := read_bytes(path, MAX_BYTES))
        if len(self.files) > MAX_FILES or self._bytes > MAX_BYTES:
            limits = f"{MAX_FILES} files or {MAX_BYTES:,} bytes"
            raise InputError(f"{self._main}: with what it includes, beyond the limit of {limits}")
        return parse_xml(content, path)

    def size(self, element: Element, path: Path, depth: int) -> float:
        """Return how many elements one stands for, at most."""
        if depth > MAX_DEPTH:
            raise InputError(f"{self._main}: nested deeper than the limit of {MAX_DEPTH}")
        if element.tag in ("include", "model") and (name := element.get("file")):
            places = [folder / name for folder in (self._main.parent, path.parent)]
            other = next(filter(Path.is_file, places), places[0])
            size = self.size(self.read(other), other, depth + 1)
            self._models = max(self._models, int(min(size, 2 * MAX_ELEMENTS)))
            return size
        ordered = sorted(element, key=lambda child: child.tag != "asset")
        size = 1 + sum(self.size(child, path, depth + 1) for child in ordered)
        if element.tag in _MULTIPLYING:
            count = len(element.get("count", "").split()[:3])
            return size * abs(numbers(element, "count", count, f"{path}: {element.tag}").prod())
        return size + self._models * (element.tag == "attach")
