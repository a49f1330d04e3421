"""What the loop and the nodes tell every stage, besides its input."""

from surefoot.core.signals import ManipulationStatus, SafetyStatus


class Stage:
    def reset(self) -> None:
        """Take the next input as the first. No stage infers this from the clock."""

    def on_safety_status(self, safety: SafetyStatus) -> None:
        """Note the supervisor's mode. Until it is told, a stage takes the robot to stand."""

    def on_manipulation_status(self, status: ManipulationStatus) -> None:
        """Note the posture, and what the hands bear. Until it is told, they are idle."""
