"""The run's centroidal plan and the walk's varying height, against SciPy's integration."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import solve_ivp

from plans import first_plan
from surefoot.core.signals import GRAVITY, Phase
from surefoot.planning.patterns.stage import PatternStage
from surefoot.planning.running import centroidal
from surefoot.planning.running.centroidal import Sole, StancePhase
from surefoot.robot.config import Config

STANCE = StancePhase(0.21, 0.09, True, True, 0.8, 0.4, 0.79, 0.3)
SOLE = Sole(0.12, -0.03, 2.0)


def integrated(thrust, height, climb, place, speed):
    """Return all four at the end of the stance."""

    def rates(time, state):
        h, climb, r, u = state
        f = centroidal.force(STANCE, thrust, left := STANCE.duration - time)
        return climb, f - GRAVITY, u, f / h * (r - centroidal.roll(STANCE, SOLE, left, f))

    start = [height, climb, place, speed]
    return solve_ivp(rates, (0, STANCE.duration), start, max_step=0.002).y[:, -1]


def planned(height, climb):
    thrust = centroidal.mended(STANCE, (GRAVITY, 0.0), STANCE.duration, height, climb, 1e-6)
    return thrust, centroidal.respond(STANCE, SOLE, thrust, STANCE.duration, height, climb)


@given(height=st.floats(0.78, 0.8), climb=st.floats(-0.6, -0.3), speed=st.floats(0.5, 3))
def test_a_stance_ends_as_it_was_planned(height, climb, speed):
    thrust, response = planned(height, climb)
    *vertical, r, u = integrated(thrust, height, climb, -0.1 * speed, speed)
    assert vertical == pytest.approx([STANCE.height, STANCE.climb], abs=0.05)
    assert vertical[0] == pytest.approx(STANCE.height, abs=0.005)
    foreseen = centroidal.after(response, complex(-0.1 * speed), complex(speed))
    assert np.real(foreseen) == pytest.approx([r, u], abs=0.02)


@given(way=st.floats(0.2, 1), across=st.floats(-0.2, 0.2))
def test_the_steady_speed_repeats_over_steps_of_that_length(way, across):
    response = planned(0.79, -0.5)[1]
    leaving = centroidal.periodic(response, STANCE.pause, complex(way), across)
    arriving = leaving.conjugate()
    place = (leaving - centroidal.after(response, 0j, arriving)[1]) / response.speed[0]
    end, speed = centroidal.after(response, place, arriving)
    from_the_next_foot = end + speed * STANCE.pause - complex(way, across)
    assert from_the_next_foot == pytest.approx(place.conjugate(), abs=1e-9)


def test_a_flight_lasts_until_the_com_is_down_to_its_landing_height():
    time = centroidal.flight_time(0.8, 0.5, 0.78)
    assert 0.8 + 0.5 * time - GRAVITY * time**2 / 2 == pytest.approx(0.78)


@pytest.mark.parametrize("generator", ["mpc", "dcm", "preview"])
def test_every_generator_leads_from_a_run_to_a_stand(robot, generator):
    settings = {"gait.running": True, "pattern.generator": generator}
    config = Config.for_robot(robot, settings)
    pattern = PatternStage(robot, config).generate(first_plan(robot, config, (3.0, 0.0, 0.0)))
    kinds = [phase.kind for phase in pattern.phases]
    assert Phase.FLIGHT in kinds
    assert kinds[-3:] == [Phase.DOUBLE_SUPPORT, Phase.STOP, Phase.STAND]
    assert abs(pattern.dcm[-1] - pattern.zmp[-1]) < 0.01
