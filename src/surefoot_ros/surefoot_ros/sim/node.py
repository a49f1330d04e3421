"""push, reset, hoist, lower → a simulated robot → ground_truth, events, points"""

from contextlib import nullcontext, suppress
from threading import Event

from sensor_msgs.msg import PointCloud2

from surefoot.core import signals
from surefoot.core.errors import InputError
from surefoot.core.parameters import validate
from surefoot.core.signals import (
    Cloud,
    FootstepPlan,
    GaitStatus,
    GroundTruth,
    JointCommand,
    Pattern,
    RobotEnergy,
    Sensors,
)
from surefoot.io.topics import TRACE_PERIOD, Throttle
from surefoot.sim.mujoco.viewer import require_screen
from surefoot.sim.witness import Witness
from surefoot.tools.runs.link import run_tick
from surefoot.tools.runs.scenario import Push, Scenario
from surefoot.tools.runs.setup import RunConfig, plant_of, run_config, scene_of
from surefoot_ros.grids import to_point_cloud
from surefoot_ros.nodes.base import SignalNode
from surefoot_ros.qos import RELIABLE
from surefoot_ros.sim.pace import FreeRunning, Lockstep, Pace
from surefoot_ros.system import Urgency

_RESET_TIME = 0.1  # [s] must have passed, for every node to see that time goes back


class Halted(Exception):
    """Unwinds a wait, when the node is interrupted or no longer active."""


class SimNode(SignalNode):
    """The `Link` to the other nodes. It keeps its process's time, and pauses while inactive."""

    reads: tuple[str, ...] = "control", "terrain", "sim", "pace", "scene", "camera"
    keeps_time, urgency = True, Urgency.ROBOT
    build_config = staticmethod(run_config)
    config: RunConfig
    scripted = False  # whether it plays a scenario

    def __init__(self, name: str) -> None:
        super().__init__(name)
        scene = self.parameters.fixed("simulator", "scene_name")
        seed = self.parameters.fixed("simulator", "seed")
        self.scenario = validate(Scenario, {"scene": scene, "seed": seed}, "parameters")
        self.view = self.parameters.fixed("simulator", "view")
        if self.view:
            require_screen()
        self._must_reset = False

    @property
    def lag(self) -> int:
        """The ticks of `sim.delay` that `talk` brings about by itself."""
        return int(not self.config.pace.lockstep)

    @property
    def lies_on_purpose(self) -> bool:
        """Only a node with a supervisor of its own can tell."""
        return False

    @property
    def composed(self) -> bool:
        return len(self.executor.get_nodes()) > 1

    def talk(self, sensors: Sensors | None, taken_at: float) -> JointCommand | None:
        """Publish a sample unless it is lost, and return a new command if there is one."""
        raise NotImplementedError

    def begin(self) -> None:
        """Set up for time zero."""

    def prepare(self) -> None:
        config = self.config
        self.scene = scene_of(self.robot, self.scenario, config)
        self.sim = plant_of(self.robot, config, self.scene, self.scenario.seed, self.view, self.lag)
        self.begin()

    def connect(self) -> None:
        self.pace = self._make_pace()
        self._send_truth, self._truths = self.sender(GroundTruth), Throttle(TRACE_PERIOD)
        self._send_energy = self.sender(RobotEnergy)
        self._witness = Witness(self.sim, self.sender(signals.Event))
        if self.config.terrain.use_map:
            self._points = self.create_publisher(PointCloud2, "points", RELIABLE)
        self.serve("push", self._push)
        self.serve("hoist", lambda: self.sim.hoist())
        self.serve("lower", lambda: self.sim.lower())
        self.serve("reset", self._ask_reset)

    def run(self, interrupted: Event) -> None:
        self._interrupted = interrupted
        while not interrupted.is_set():
            with suppress(Halted):
                if self.active:
                    self.play(interrupted)
                    return
                self.spin(0.1)

    def play(self, interrupted: Event) -> None:
        """Run until halted, or until the viewer is closed."""
        with self.sim.view() if self.view else nullcontext(lambda: True) as show:
            while show():
                self._reset_if_asked()
                run_tick(self.sim, self)
                self._witness.watch_contacts()

    def exchange(self, sensors: Sensors | None) -> JointCommand | None:
        command = self.talk(sensors, self.pace.until_due(now := self.sim.time))
        watched = self.config.pace.real_time or not self.scripted  # a scenario logs its own truth
        if watched and self._truths.due(now):
            if truth := self.sim.truth():
                self._send_truth(truth)
            if truth and not self.scripted:
                self._witness.watch_posture(truth, self.lies_on_purpose)
            if energy := self.sim.energy():
                self._send_energy(energy)
        return command

    def show(self, cloud: Cloud) -> None:
        self._points.publish(to_point_cloud(cloud.time, cloud.link, cloud.points))

    def spin(self, timeout: float) -> None:
        if timeout:
            self.executor.spin_once(timeout)
        else:
            self.drain()
        if self._interrupted.is_set() or not self.active:
            raise Halted

    def _make_pace(self) -> Pace:
        if not self.config.pace.lockstep:
            return FreeRunning(self.spin, self.sim.period)
        pace = Lockstep(self.spin, self.config.pace)
        self.listen(GaitStatus, pace.heard_status)
        self.listen(FootstepPlan, pace.heard_plan)
        self.listen(Pattern, pace.heard_pattern)
        return pace

    def _reset_if_asked(self) -> None:
        if self._must_reset and self.sim.time >= _RESET_TIME:
            self._must_reset = False
            self.sim.reset()
            self.pace.restart()
            self.begin()

    def _ask_reset(self) -> None:
        """The call comes within a tick, which has to end first."""
        if self.scripted:
            raise InputError("a scenario is playing, and its log cannot go back in time")
        self._must_reset = True

    def _push(self, forward: float, leftward: float) -> None:
        validate(Push, {"time": 0, "forward": forward, "leftward": leftward}, "")
        self._witness.push(forward, leftward)
