"""A policy's file: an ONNX network, with all that it takes for granted in the metadata."""

import hashlib
import os
import textwrap
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from surefoot.core.errors import InputError, import_extra, unknown
from surefoot.core.files import data_folder, read_bytes

Floats = NDArray[np.float32]
MAX_BYTES = 50_000_000
CHECKSUM_KEY = "surefoot_sha256"
UNSEALED = "0" * 64
# Of weights in a second file, which the checksum would miss. It defaults to the working directory.
_WEIGHTS_FOLDER = "session.model_external_initializers_file_folder_path"


def seal(content: bytes) -> bytes:
    """Put into a file the checksum that it has while it is `UNSEALED`."""
    return content.replace(UNSEALED.encode(), hashlib.sha256(content).hexdigest().encode())


class Network:
    def __init__(self, content: bytes, source: str) -> None:
        runtime = import_extra("onnxruntime", "policy")
        options = runtime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        options.add_session_config_entry(_WEIGHTS_FOLDER, os.devnull)
        try:
            self._session = runtime.InferenceSession(content, options, ["CPUExecutionProvider"])
            self.metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map
            self._inputs = [each.name for each in self._session.get_inputs()]
        except Exception as error:  # onnxruntime's have no common base
            problem = "damaged, or no ONNX file with its weights inside"
            raise InputError(f"{source}: {problem}: {gist(error)}") from None
        self.source = source
        checksum = self.metadata.get(CHECKSUM_KEY, UNSEALED)
        unsealed = content.replace(checksum.encode(), UNSEALED.encode())
        self._sealed = unsealed != content and seal(unsealed) == content

    @classmethod
    def load(cls, source: str) -> "Network":
        """Load a file, or by its name one that comes with Surefoot."""
        if not (path := Path(source)).suffix:
            shipped = {each.stem: each for each in data_folder("config").glob("policies/*.onnx")}
            if source.casefold() not in shipped:
                raise InputError(f"not an .onnx file, and {unknown('policy', source, shipped)}")
            path = shipped[source.casefold()]
        return cls(read_bytes(path, MAX_BYTES), source)

    def act(self, observation: Floats) -> Floats:
        return self._session.run(None, {self._inputs[0]: observation[None]})[0][0]

    def check_seal(self) -> None:
        if not self._sealed:
            raise InputError(f"{self.source}: damaged or edited: its checksum does not match")

    def check_sizes(self, seen: int, driven: int) -> None:
        """A first run also spares the first tick its delay."""
        wanted = f"{self.source}: its network should turn 1 × {seen} floats into 1 × {driven}"
        try:
            action = self.act(np.zeros(seen, np.float32))
        except Exception as error:
            raise InputError(f"{wanted}: {gist(error)}") from None
        if np.shape(action) != (driven,) or action.dtype != np.float32:
            raise InputError(wanted)


def gist(error: Exception) -> str:
    return textwrap.shorten(str(error).rpartition(" : ")[2], 120, placeholder=" …")
