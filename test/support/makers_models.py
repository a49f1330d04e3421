"""MJCF files of a robot, made by MuJoCo's own import of its URDF."""

import mujoco

GEOM = mujoco.mjtGeom


def makers_spec(robot, floor=0.0, motors=True):
    """Only the links and the floor collide. With None for the floor's height, there is none."""
    spec = mujoco.MjSpec.from_file(str(robot.urdf_path))
    spec.compiler.fusestatic = False
    spec.worldbody.first_body().add_freejoint()
    for geom in spec.geoms:
        geom.conaffinity = 0
    if floor is not None:
        spec.worldbody.add_geom(type=GEOM.mjGEOM_PLANE, size=(0, 0, 1), pos=(0, 0, floor))
    for name, armature in zip(robot.joint_names[::-1], robot.armature[::-1], strict=True):
        spec.joint(name).armature = armature
        if motors:
            spec.add_actuator(name=name, target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
    return spec


def written(spec, folder):
    (path := folder / "scene.xml").write_text(spec.to_xml())
    return path
