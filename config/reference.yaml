# Surefoot's own humanoid. Its soles are the REP-120 frames l_sole and r_sole.
version: 1
urdf: ../urdf/reference.urdf
imu_link: imu_link
