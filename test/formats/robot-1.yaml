# Every key of version 1, which every release must open.
version: 1
urdf: ../../urdf/reference.urdf
xacro_args: {hands: true}
imu_link: imu_link
forward: [1, 0, 0]
up: [0, 0, 1]
feet:
  left: {link: l_sole, xyz: [0.01, 0, 0], rpy: [0, 0, 0], size: [0.2, 0.1]}
  right: {link: r_sole, xyz: [0.01, 0, 0], rpy: [0, 0, 0], size: [0.2, 0.1]}
stance: {knees: forward, knee_bend: 0.8, width: 0.21, joints: {waist_pitch: 0.05}}
locked_joints: [neck_yaw, neck_pitch]
coupled_joints: {r_hip_yaw: {follows: l_hip_yaw, ratio: -1, offset: 0}}
limits: {"*Knee": {lower: 0, upper: 2, effort: 250, velocity: 9}}
settings: {gait.swing_height: 0.06}
