"""The commands behind each section of results.md, under the keys by which its template reads them.

`$FLEET` stands for a folder that holds the repository named next, at any depth, and `$EXAMPLES`
for the robots of example-robot-data. Sections are measured in this order.
"""

ROBOTS = {"reference": "Reference", "talos": "Talos", "g1": "G1"}

# Each robot's repository on GitHub, and its file there.
FLEET = {
    "AgiBot X1": ("AgibotTech/agibot_x1_train", "resources/robots/x1/urdf/x1.urdf"),
    "Atlas v4": (
        "openai/roboschool",
        "roboschool/models_robot/atlas_description/urdf/atlas_v4_with_multisense.urdf",
    ),
    "Booster T1": ("BoosterRobotics/booster_gym", "resources/T1/T1_serial.urdf"),
    "Draco 3": ("shbang91/draco3_description", "urdf/draco3.urdf"),
    "ergoCub": ("icub-tech-iit/ergocub-software", "urdf/ergoCub/robots/ergoCubSN002/model.urdf"),
    "JVRC-1": ("jrl-umi3218/jvrc_description", "urdf/jvrc1.urdf"),
    "Open Duck Mini v2": (
        "apirrone/Open_Duck_Mini",
        "mini_bdx/robots/open_duck_mini_v2/robot.urdf",
    ),
    "Robotis OP3": (
        "ROBOTIS-GIT/ROBOTIS-OP3-Common",
        "op3_description/urdf/robotis_op3.urdf.xacro",
    ),
    "Sigmaban": ("Rhoban/sigmaban_urdf", "robot.urdf"),
    "Unitree H1": ("unitreerobotics/unitree_rl_gym", "resources/robots/h1/urdf/h1.urdf"),
}
EXAMPLES = {
    "Talos": "talos_data/robots/talos_reduced.urdf",
    "Unitree G1": "g1_description/urdf/g1_29dof_rev_1_0.urdf",
    "Romeo": "romeo_description/urdf/romeo_small.urdf",
    "iCub": "icub_description/robots/icub_reduced.urdf",
}

WALKS = {
    "forward": "--velocity 0.4 0 0 --duration 10",
    "back": "--velocity -0.2 0 0 --duration 8",
    "sideways": "--velocity 0 0.15 0 --duration 8",
    "turning": "--velocity 0 0 0.5 --duration 8",
    "goal": "--goal 2 1 1.5708",
}
_FILES = {
    name: f"$FLEET/{repository.partition('/')[2]}/{path}"
    for name, (repository, path) in FLEET.items()
} | {name: f"$EXAMPLES/{path}" for name, path in EXAMPLES.items()}
_OBSTACLES = {  # the steepest, the others, and a building's usual stairs
    "reference": ("stairs=0.25 slope=30", "hurdle=0.15 blind_rough=0.025", "stairs=0.17"),
    "talos": ("stairs=0.22 slope=25", "hurdle=0.15 blind_rough=0.025", "stairs=0.17"),
    "g1": ("stairs=0.18 slope=20", "hurdle=0.1 blind_rough=0.02", "stairs=0.15"),
}
_RUNS = {  # nearly the top speed of each
    "AgiBot X1": 1.15,
    "Atlas v4": 2.6,
    "ergoCub": 2.55,
    "Robotis OP3": 1.1,
    "Unitree H1": 2.85,
    "iCub": 1.25,
}
_RISES = {  # nearly the most that each attempts
    "AgiBot X1": 0.185,
    "Atlas v4": 0.09,
    "Booster T1": 0.08,
    "ergoCub": 0.09,
    "JVRC-1": 0.028,
    "iCub": 0.034,
}
_ROBUSTNESS = "--effects delay payload hip_sag friction --harsh 10 --mixes 0"
_FIELD = "--set sim.preset=field"
_IN_THE_FIELD = {  # the speeds to try, and the obstacles
    "reference": ("1.2 1.6", "stairs=0.185 slope=20"),
    "talos": ("0.9 1.2", "stairs=0.185 slope=20"),
    "g1": ("1.0 1.35", "stairs=0.1 slope=15"),
}
_RUNNING = "--set gait.running=true"
_TWICE = "--seeds 2 --no-maze"
_STROLL = "walk --velocity 0.4 0 0 --duration 10"

SECTIONS = {
    "walking": {
        f"{robot} {walk}": f"walk --robot {robot} {flags}"
        for robot in ROBOTS
        for walk, flags in WALKS.items()
    },
    "speed": {
        "ladder": f"bench speed {' '.join(ROBOTS)}",
        "brisk": f"bench speed {' '.join(ROBOTS)} --speed 1",
    }
    | {
        f"{robot} running": f"bench speed {robot} --speed {speed} --duration 60 {_RUNNING}"
        for robot, speed in (("reference", 3.05), ("g1", 2.6))
    },
    "pushes": {robot: f"bench push {robot} --worst" for robot in ROBOTS},
    "terrain": {
        robot + kind: f"bench terrain {robot} --obstacles {sizes} --seeds {seeds} --no-maze"
        for robot, each in _OBSTACLES.items()
        for kind, sizes, seeds in zip(("", " others", " usual"), each, (10, 4, 6), strict=True)
    },
    "robustness": {robot: f"bench robustness {robot} {_ROBUSTNESS}" for robot in ROBOTS},
    "mixes": {
        robot: f"bench robustness {robot} --effects --harsh 0 --mixes 20" for robot in ROBOTS
    },
    "transfer": {robot: f"bench transfer {robot}" for robot in ROBOTS},
    "field": {robot: f"bench field {robot} --seeds 100" for robot in ROBOTS},
    "headlines": {
        f"{robot} {bench}": f"bench {bench} {robot} {flags} {_FIELD}"
        for robot, (speeds, sizes) in _IN_THE_FIELD.items()
        for bench, flags in (
            ("speed", f"--speed {speeds}"),
            ("push", "--worst --directions outward inward"),
            ("terrain", f"--obstacles {sizes} --seeds 3 --no-maze"),
        )
    },
    "learned": {walk: f"walk --robot g1 --policy g1 {flags}" for walk, flags in WALKS.items()}
    | {
        "speed": "bench speed g1 --policy g1 --speed 0.6",
        "pushes": "bench push g1 --policy g1 --worst",
        "robustness": f"bench robustness g1 --policy g1 {_ROBUSTNESS}",
    },
    "fleet": {name: f"bench fleet {file}" for name, file in _FILES.items()},
    "fleet_limits": {
        f"{name} run": f"bench speed {_FILES[name]} --speed {speed} {_RUNNING}"
        for name, speed in _RUNS.items()
    }
    | {
        f"{name} stairs": f"bench terrain {_FILES[name]} --obstacles stairs={rise} {_TWICE}"
        for name, rise in _RISES.items()
    },
    "tick": {"talos": "bench tick talos --rounds 5"},
    "realtime": {
        "one process": _STROLL,
        "composed": f"{_STROLL} --composed",
        "ros": f"{_STROLL} --ros",
        "one core": "bench realtime reference --bridge sim --busy 1 --runs 20 --cores 1",
        "ros2_control": "bench realtime reference --bridge ros2_control --busy 1 --runs 10",
        "unitree": "bench realtime g1 --bridge unitree --busy 1 --runs 10",
    },
}
