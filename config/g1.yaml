# Unitree's G1 with 29 joints. The model comes with the "robots" extra.
version: 1
urdf: package://example-robot-data/robots/g1_description/urdf/g1_29dof_rev_1_0.urdf
imu_link: imu_in_pelvis
feet:
  left: {link: left_ankle_roll_link, xyz: [0.035, 0, -0.035], size: [0.17, 0.06]}
  right: {link: right_ankle_roll_link, xyz: [0.035, 0, -0.035], size: [0.17, 0.06]}
