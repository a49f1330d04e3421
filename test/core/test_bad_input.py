"""Bad input gets exit status 2, and one line with the cause."""

import re

import numpy as np
import pytest

import surefoot
from surefoot.cli import main
from surefoot.config import Config
from surefoot.runs.scenario import read_scenario
from trial import REFERENCE_URDF

URDF = REFERENCE_URDF.read_text()
ROBOT = f"urdf: {REFERENCE_URDF}\n"


@pytest.fixture
def complaint(capfd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)

    def run(*arguments):
        assert main(["walk", "--json", *arguments]) == 2
        output, errors = capfd.readouterr()
        assert not output
        assert not (tmp_path / "runs").exists()
        (line,) = errors.splitlines()
        return line

    return run


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("--robot tallos", 'did you mean "talos"?'),
        ("--robot gone.urdf", "gone.urdf: no such file"),
        ("--scenario gone.yaml", "gone.yaml: No such file"),
        ("--velocty 1 0 0", 'did you mean "--velocity"?'),
        ("my.yaml", "belongs to no flag"),
        ("--velocity 0.1 0", "expected 3 arguments"),
        ("--velocity nan 0 0", "velocity.0: should be a finite number"),
        ("--goal 1 -inf 0", "goal.1: should be a finite number"),
        ("--goal 2 1 90", "radians"),
        ("--goal 1 0 0 --velocity 1 0 0", "not allowed with"),
        ("--duration -1", "duration: should be greater than"),
        ("--seed -1", "seed: should be greater than"),
        ("--push 1 99 0", "--push: velocity.0: should be less than"),
        ("--scene moon", "should be 'flat'"),
        ("--set gait.steptime=1", 'did you mean "gait.step_time"?'),
        ("--set gait.step_time=9", "gait.step_time: should be less than or equal to 2"),
        ("--set gait.step_time=nan", "gait.step_time: should be a finite number"),
        ("--set gait.step_time", "KEY=VALUE"),
        ("--set balance.law=pd", "should be 'lqr' or 'pid'"),
        ("--set control.period=0.0025", "multiple of 0.001"),
        ("--video walk.avi", "--video: no format"),
        ("--view", "there is no screen"),
        ("--out /dev/null/run", "--out: /dev/null/run: Not a directory"),
    ],
)
def test_bad_flags(complaint, arguments, expected):
    assert expected in complaint(*arguments.split())


@pytest.mark.parametrize(
    ("flag", "content", "expected"),
    [
        ("--robot", "", 'expected lines of "key: value"'),
        ("--robot", "urdf: [", "not valid YAML"),
        ("--robot", "urdf: a\nurdf: b", "line 2: not valid YAML"),
        ("--robot", "urdf: !!python/object/apply:print [x]", "not valid YAML"),
        ("--robot", "urdf: " + "[" * 500 + "]" * 500, "not valid YAML"),
        ("--robot", "#" * 300_000, "larger than the limit"),
        ("--robot", "urdf: gone.urdf", 'urdf: no file "gone.urdf"'),
        ("--robot", "urfd: a.urdf", 'did you mean "urdf"?'),
        ("--robot", "urdf: a.urdf\nURDF: b.urdf", '"urdf" is given twice'),
        ("--robot", ROBOT + "version: 2", "version: should be 1"),
        ("--robot", ROBOT + "feet: {left: {link: l_sol}}", 'feet.left: no link "l_sol"; did you'),
        ("--robot", ROBOT + "feet: {left: {lnk: l_sole}}", 'did you mean "link"?'),
        ("--robot", ROBOT + "feet: {left: {link: r_sole}}", "each needs at least 6"),
        ("--robot", ROBOT + "feet: {left: {link: r_sole}, right: {link: l_sole}}", "greater y"),
        ("--robot", ROBOT + "feet: {left: {link: l_sole, xyz: [0, 0, 0.03]}}", "0.030 m below"),
        ("--robot", ROBOT + "imu_link: imu", "imu_link: no link"),
        ("--robot", ROBOT + "locked_joints: [neck_jaw]", 'did you mean "neck_yaw"?'),
        ("--scenario", "orders: [{speed: 1}]", 'orders.0: no key "speed"'),
        ("--scenario", "orders: [{time: 1}]", "exactly one of"),
        ("--scenario", "duration: .inf", "duration: should be a finite number"),
        ("--scenario", "settings: {gait: {swing_hight: 1}}", '"gait.swing_height"?'),
    ],
    ids=lambda value: value[-30:],
)
def test_bad_yaml(complaint, tmp_path, flag, content, expected):
    (tmp_path / "my.yaml").write_text(content)
    line = complaint(flag, "my.yaml")
    assert line.startswith("surefoot: my.yaml: ")
    assert expected in line


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("</robot>", "", "not valid XML"),
        ("<robot ", '<!DOCTYPE a [<!ENTITY b "c">]><robot ', "entities are not allowed"),
        ('<parent link="waist"/>', '<parent link="wais"/>', 'did you mean "waist"?'),
        ('<child link="gaze"/>', '<child link="head"/>', "child of two joints"),
        ("</robot>", '<link name="moon"/></robot>', '"moon" is not joined'),
        ('type="revolute"', 'type="revolve"', 'did you mean "revolute"?'),
        ('<mass value="9.0"/>', '<mass value="nan"/>', "should be a finite number"),
        ('<mass value="9.0"/>', '<mass value="-9"/>', "should not be negative"),
        ('<mass value="9.0"/>', '<mass value="${m}"/>', 'not "${m}"'),
        ('effort="300"', 'effort="0"', 'joint "l_knee": limit: needs'),
        ('<axis xyz="0 0 1"/>', '<axis xyz="0 0 0"/>', "axis: should not be zero"),
        ("</robot>", '<x:include xmlns:x="http://ros.org/wiki/xacro"/></robot>', "expand it"),
        ("l_sole", "left_foot", 'no REP-120 frame "l_sole"'),
    ],
)
def test_bad_urdf(complaint, tmp_path, old, new, expected):
    (tmp_path / "my.urdf").write_text(URDF.replace(old, new))
    line = complaint("--robot", "my.urdf")
    assert "my.urdf: " in line
    assert expected in line


def test_a_robot_in_millimetres(complaint, tmp_path):
    def thousandfold(match):
        return f'{match[1]}="{" ".join(str(1000 * float(word)) for word in match[2].split())}"'

    (tmp_path / "my.urdf").write_text(re.sub(r'(xyz|size)="(.*?)"', thousandfold, URDF))
    assert "stands 811 m high" in complaint("--robot", "my.urdf")


def test_a_given_sole_that_is_off_its_box_draws_a_warning(tmp_path, caplog):
    foot = "{link: r_sole, xyz: [0, 0, -0.02], size: [0.2, 0.1]}"
    (tmp_path / "my.yaml").write_text(ROBOT + f"feet: {{right: {foot}}}")
    surefoot.Robot.load(tmp_path / "my.yaml")
    assert "feet.right: the foot's collision box ends 0.020 m above the sole" in caplog.text


def test_placeholder_efforts_give_no_absurd_rotors(tmp_path):
    (tmp_path / "my.urdf").write_text(re.sub('effort=".*?"', 'effort="1e9"', URDF))
    assert surefoot.Robot.load(tmp_path / "my.urdf").armature.max() == pytest.approx(0.22, rel=0.01)


def test_keys_and_choices_may_be_in_any_case(robot, tmp_path):
    text = "Version: '1'\nScene: FLAT\nOrders: [{Stop: true}]\nSettings: {Balance: {LAW: PID}}"
    (tmp_path / "my.yaml").write_text(text)
    scenario = read_scenario(tmp_path / "my.yaml")
    assert (scenario.version, scenario.scene, scenario.orders[0].stop) == (1, "flat", True)
    assert Config.for_robot(robot, scenario.settings).balance.law == "pid"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows_give_the_same_robot(robot, tmp_path, encoding):
    (tmp_path / "My Robot.URDF").write_text(URDF, encoding, newline="\r\n")
    (tmp_path / "robot.YML").write_text("\n\nurdf: My Robot.URDF\n", encoding, newline="\r\n")
    np.testing.assert_array_equal(surefoot.Robot.load(tmp_path / "robot.YML").stance, robot.stance)
