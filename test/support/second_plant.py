"""The manual's plant, and the same with less."""

from dataclasses import replace

import manual
from surefoot.plugins import Plant

PLANT, SCRIPT = manual.code("guides/plants.md", "python")
exec(PLANT, _names := {"__name__": __name__})
UrdfPlant = _names["UrdfPlant"]


class Unwatched(UrdfPlant):
    """It has neither a true state nor torque sensors."""

    truth = Plant.truth

    def sense(self):
        return replace(super().sense(), joint_torques=None)


class Unpushable(UrdfPlant):
    push = Plant.push
