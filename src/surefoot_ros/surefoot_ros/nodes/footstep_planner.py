"""cmd_vel, goal_pose, stop, gait_status → footstep_plan, arrived"""

from collections.abc import Callable

from geometry_msgs.msg import PoseStamped, Twist
from std_msgs.msg import Bool
from std_srvs.srv import Trigger

from surefoot.errors import InputError
from surefoot.footsteps.planner import FootstepPlanner
from surefoot.signals import FootstepPlan, GaitStatus
from surefoot_ros.conversions import from_goal, from_twist
from surefoot_ros.nodes.base import LATCHED, RELIABLE, SignalNode


class FootstepPlannerNode(SignalNode):
    def __init__(self) -> None:
        super().__init__("footstep_planner")
        self._planner = FootstepPlanner(*self.load())
        self._send_plan = self.sender(FootstepPlan)
        self._arrived = self.create_publisher(Bool, "arrived", LATCHED)
        self.listen(GaitStatus, self._on_status)
        self.create_subscription(Twist, "cmd_vel", self._on_velocity, RELIABLE)
        self.create_subscription(PoseStamped, "goal_pose", self._on_goal, RELIABLE)
        self.create_service(Trigger, "stop", self._on_stop)

    def _on_velocity(self, twist: Twist) -> None:
        self._obey(lambda: self._planner.walk(*from_twist(twist)))

    def _on_goal(self, goal: PoseStamped) -> None:
        self._obey(lambda: self._planner.go_to(*from_goal(goal)))

    def _on_stop(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        self._obey(self._planner.stop)
        response.success = True
        return response

    def _obey(self, order: Callable[[], None]) -> None:
        try:
            order()
        except InputError as error:
            self.reject("order", error)
        else:
            self._arrived.publish(Bool(data=self._planner.arrived))

    def _on_status(self, status: GaitStatus) -> None:
        had_arrived = self._planner.arrived
        if plan := self._planner.update(status):
            self._send_plan(plan)
        if self._planner.arrived != had_arrived:
            self._arrived.publish(Bool(data=self._planner.arrived))


create = FootstepPlannerNode
