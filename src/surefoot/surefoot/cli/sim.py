"""`surefoot sim`."""

from argparse import Namespace

from surefoot.cli import tell
from surefoot.cli.shared import ros_runner, settings
from surefoot.core.files import read_yaml
from surefoot.core.interruption import interruption
from surefoot.core.parameters import flatten, validate
from surefoot.robot.model.robot import Robot
from surefoot.sim.assembly import check_world
from surefoot.sim.mujoco.viewer import require_screen
from surefoot.tools.runs.scenario import Scenario
from surefoot.tools.runs.setup import run_config


def main(arguments: Namespace) -> int:
    runner = ros_runner()
    if arguments.view:
        require_screen()
    if arguments.params_file:
        read_yaml(arguments.params_file)
    given = {key: value for key in ("robot", "scene") if (value := vars(arguments)[key])}
    scenario, changes = validate(Scenario, given, "command line"), settings(arguments)
    robot, scenario = Robot.load(scenario.robot), scenario.model_copy(update={"settings": changes})
    config = run_config(robot, scenario.all_settings, "--set")
    check_world(robot, config.sim)
    values = flatten(config.model_dump())
    graph = runner.Graph(
        robot=scenario.robot,
        bridge=arguments.bridge,
        composed=arguments.composed,
        use_map=config.terrain.use_map,
        policy=config.control.policy,
        behaviours=config.control.behaviours,
        record=arguments.record,
    )
    parameters = {name: values[name] for name in changes}
    parameters |= {"scene_name": scenario.scene, "seed": arguments.seed, "view": arguments.view}
    with interruption() as interrupted:
        runner.serve(graph, parameters, arguments.params_file, arguments.namespace, interrupted)
    nodes = [name for process in graph.processes for name in process]
    tell(arguments, {"robot": robot.name, "nodes": nodes})
    return 0
