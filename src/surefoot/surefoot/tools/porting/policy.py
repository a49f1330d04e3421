"""Making one file of a policy from elsewhere: its network, its weights and its description."""

from pathlib import Path
from typing import Any

import onnx
from onnx import external_data_helper as external

from surefoot.control.policy.imported import IMPORTED_KEY, Description
from surefoot.control.policy.network import CHECKSUM_KEY, MAX_BYTES, UNSEALED, gist, seal
from surefoot.core.errors import InputError, some
from surefoot.core.files import read_bytes
from surefoot.robot.description.lfs import refuse_pointer


def bundle(path: Path, description: Description) -> bytes:
    """Return the content of a policy's file."""
    model = _read(path)
    _check_sizes(model, description, path)
    properties = {IMPORTED_KEY: description.model_dump_json(), CHECKSUM_KEY: UNSEALED}
    onnx.helper.set_model_props(model, properties)
    return seal(model.SerializeToString())


def _read(path: Path) -> Any:
    refuse_pointer(path)
    size = len(content := read_bytes(path, MAX_BYTES))
    try:
        model = onnx.load_model_from_string(content)
        for tensor in filter(external.uses_external_data, model.graph.initializer):
            place = external.ExternalDataInfo(tensor)
            if not (weights := path.parent / place.location).is_file():
                raise InputError(
                    f"{path}: its weights are in {place.location:.80}; put that beside it"
                )
            if (size := size + (place.length or weights.stat().st_size)) > MAX_BYTES:
                raise InputError(f"{path}: with its weights, larger than {MAX_BYTES:,} bytes")
        external.load_external_data_for_model(model, str(path.parent))
    except InputError:
        raise
    except Exception as error:  # protobuf's and onnx's have no common base
        raise InputError(f"{path}: damaged, or no ONNX file: {gist(error)}") from None
    return model


def _check_sizes(model: Any, description: Description, path: Path) -> None:
    """Say which terms make up the observation, if the network takes another number of values."""
    weights = {tensor.name for tensor in model.graph.initializer}
    inputs = [each for each in model.graph.input if each.name not in weights]
    if len(inputs) != 1:
        names = some([each.name[:40] for each in inputs] or ["none"])
        raise InputError(
            f"{path}: should have one input, but has {names}; write a Policy class for it"
        )
    taken = [size.dim_value for size in inputs[0].type.tensor_type.shape.dim]
    if taken and taken[-1] not in (0, description.size):
        terms = description.observations
        parts = ", ".join(f"{term.name} {term.history} × {len(term.scale)}" for term in terms)
        raise InputError(
            f"{path}: takes {taken[-1]} values, but its YAML gives {description.size}: {parts}"
        )
