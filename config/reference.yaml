# Surefoot's own humanoid. All that this file leaves out is inferred.
version: 1
urdf: ../urdf/reference.urdf
imu_link: imu_link
