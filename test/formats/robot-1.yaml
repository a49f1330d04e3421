# Every key of version 1, which every release must open.
version: 1
urdf: ../../urdf/reference.urdf
imu_link: imu_link
feet:
  left: {link: l_sole, xyz: [0.01, 0, 0], rpy: [0, 0, 0], size: [0.2, 0.1]}
  right: {link: r_sole, xyz: [0.01, 0, 0], rpy: [0, 0, 0], size: [0.2, 0.1]}
locked_joints: [neck_yaw, neck_pitch]
