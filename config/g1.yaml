# Unitree's G1 with 29 joints. The model comes with the "robots" extra.
version: 1
urdf: package://example-robot-data/robots/g1_description/urdf/g1_29dof_rev_1_0.urdf
imu_link: imu_in_pelvis
feet:
  left: {link: left_ankle_roll_link, xyz: [0.035, 0, -0.035], size: [0.17, 0.06]}
  right: {link: right_ankle_roll_link, xyz: [0.035, 0, -0.035], size: [0.17, 0.06]}
# The motors' data, and the gains that Unitree's community uses. The light joints at the ends of the
# limbs keep to the derived gains, which are also stable in a simulator with no rotor inertia.
actuators:
  "*_hip_*": {rotor_inertia: 0.0102, stiffness: 40, damping: 2.6}
  "*_hip_roll_*": {rotor_inertia: 0.0251, stiffness: 99, damping: 6.3}
  "*_knee_*": {rotor_inertia: 0.0251, stiffness: 99, damping: 6.3}
  "*_ankle_*": {rotor_inertia: 0.0072}
  "waist_*": {rotor_inertia: 0.0072, stiffness: 28.5, damping: 1.8}
  "waist_yaw_*": {rotor_inertia: 0.0102, stiffness: 40, damping: 2.6}
  "*_shoulder_*": {rotor_inertia: 0.0036, stiffness: 14.3, damping: 0.9}
  "*_elbow_*": {rotor_inertia: 0.0036, stiffness: 14.3, damping: 0.9}
  "*_wrist_*": {rotor_inertia: 0.00425}
  "*_wrist_roll_*": {rotor_inertia: 0.0036}
