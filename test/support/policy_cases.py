"""What the tests of policy share between the tiers."""

import json

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from ruamel.yaml import YAML

from surefoot.control.policy.interface import INTERFACE_KEY
from surefoot.control.policy.network import Network
from surefoot.control.policy.trained import interface_of
from surefoot.plugins import Parameter, Policy
from trial import ROOT

SHIPPED = ROOT / "config/policies/g1.onnx"


def trained(source, robot):
    """Return a network that has been checked against the robot, with its `interface`."""
    network = source if isinstance(source, Network) else Network.load(str(source))
    network.interface = interface_of(network, robot)
    return network


def edited(path, weights=lambda array: array, **changes):
    """Save the shipped policy with changes, and with no checksum to give them away."""
    model = onnx.load(SHIPPED)
    (interface,) = (json.loads(p.value) for p in model.metadata_props if p.key == INTERFACE_KEY)
    onnx.helper.set_model_props(
        model, {INTERFACE_KEY: json.dumps(interface | {"training": {}} | changes)}
    )
    for tensor in model.graph.initializer:
        if tensor.name.endswith("bias"):
            array = weights(onnx.numpy_helper.to_array(tensor))
            tensor.CopyFrom(onnx.numpy_helper.from_array(array, tensor.name))
    onnx.save(model, path)
    return path


class Marching(Policy):
    """The shipped network on a clock that never stops, as many policies from elsewhere have."""

    pace = Parameter(1, "", (0.5, 2), "Of its clock.")

    def __init__(self, robot, period):
        super().__init__(robot, period)
        self.network = trained("g1", robot)
        own = self.own = self.network.interface
        self.joints, driven = own.driven, [own.joints.index(name) for name in own.driven]
        self.rest, self.stiffness, self.damping = (
            np.take(values, driven) for values in (own.stance, own.stiffness, own.damping)
        )

    def reset(self):
        self.action, self.steps = np.zeros(12), 0.0

    def act(self, seen):
        self.steps += self.pace / (self.rate * self.own.step_time)
        clock = np.sin(np.pi * self.steps), np.cos(np.pi * self.steps), 1
        return self.targets(seen, seen.command, clock)

    def targets(self, seen, command, clock):
        joints = seen.joint_positions - self.rest, seen.joint_velocities, self.action
        values = np.hstack([seen.gravity, seen.angular_velocity, *joints, command, clock])
        self.action = np.clip(self.network.act(values.astype("f")), -1, 1)
        return self.rest + self.own.reach * self.action


def linear(path, weights, inputs=("obs",), **saving):
    """Save a network that multiplies its first input by a matrix."""
    seen, driven = np.shape(weights)
    graph = helper.make_graph(
        [helper.make_node("MatMul", [inputs[0], "weights"], ["actions"])],
        "linear",
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, seen]) for name in inputs],
        [helper.make_tensor_value_info("actions", TensorProto.FLOAT, [1, driven])],
        [numpy_helper.from_array(np.float32(weights), "weights")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=9)
    onnx.save(model, path, **saving)
    return path


def deployment(path, ids, rest, observations, action, gains=(40, 2)):
    """Save a deploy.yaml. `gains` go by motor."""
    stiffness, damping = (np.broadcast_to(each, max(ids) + 1).tolist() for each in gains)
    ranges = {"lin_vel_x": [-0.5, 0.6], "lin_vel_y": [-0.3, 0.3], "ang_vel_z": [-1, 1]}
    content = {"joint_ids_map": ids, "step_dt": 0.02, "stiffness": stiffness, "damping": damping}
    content |= {"default_joint_pos": rest, "observations": observations}
    content |= {"commands": {"base_velocity": {"ranges": ranges | {"heading": None}}}}
    YAML().dump(content | {"actions": {"JointPositionAction": action}}, path)
    return path


def exported(folder, robot):
    """Return the shipped network and a deploy.yaml, as if it had been trained elsewhere."""
    own, model = trained("g1", robot).interface, onnx.load(SHIPPED)
    constants = {"one": [[1]], "low": -1, "high": 1}
    graph = model.graph
    graph.initializer.extend(
        numpy_helper.from_array(np.float32(v), k) for k, v in constants.items()
    )
    graph.node.insert(0, helper.make_node("Concat", ["obs", "one"], ["observation"], axis=1))
    graph.node.append(helper.make_node("Clip", ["action", "low", "high"], ["actions"]))
    graph.input[0].CopyFrom(helper.make_tensor_value_info("obs", TensorProto.FLOAT, [1, 47]))
    graph.output[0].name = "actions"
    del model.metadata_props[:]
    onnx.save(model, folder / "policy.onnx", save_as_external_data=True, location="weights")

    motors = [name for name in robot.urdf.file_order if name in own.joints]
    ids = np.random.default_rng(0).permutation(len(motors)).tolist()
    joints = [motors[motor] for motor in ids]
    legs = [joints.index(name) for name in own.driven]
    rest = [own.stance[own.joints.index(name)] for name in joints]
    of_legs = {"params": {"asset_cfg": {"joint_ids": legs}}}
    observations = {"projected_gravity": {}, "base_ang_vel": {}, "joint_pos_rel": of_legs}
    observations |= {"joint_vel_rel": of_legs, "last_action": {}, "velocity_commands": {}}
    observations |= {"gait_phase": {"params": {"period": 2 * own.step_time}}}
    action = {"joint_ids": legs, "scale": own.reach, "offset": [rest[leg] for leg in legs]}
    gains = [[it[own.joints.index(name)] for name in motors] for it in (own.stiffness, own.damping)]
    file = deployment(folder / "deploy.yaml", ids, rest, observations, action, gains)
    return folder / "policy.onnx", file
