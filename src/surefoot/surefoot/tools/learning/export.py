"""From a trained actor to a policy's file."""

import logging
import warnings

import onnx
import torch

from surefoot.control.policy.interface import INTERFACE_KEY, Interface
from surefoot.control.policy.network import CHECKSUM_KEY, UNSEALED, seal
from surefoot.tools.learning.networks import Actor

_OPSET = 18


def export(actor: Actor, interface: Interface) -> bytes:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)  # it lists the packages that it lacks
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", FutureWarning)  # of PyTorch's own use of itself
        program = torch.onnx.export(
            actor.eval(),
            (torch.zeros(1, interface.size),),
            input_names=["observation"],
            output_names=["action"],
            opset_version=_OPSET,
            verbose=False,
        )
    model = program.model_proto
    for node in model.graph.node:
        node.ClearField("metadata_props")  # tracebacks, with this machine's paths
    onnx.helper.set_model_props(
        model, {INTERFACE_KEY: interface.model_dump_json(), CHECKSUM_KEY: UNSEALED}
    )
    return seal(model.SerializeToString())
