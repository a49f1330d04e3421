<?xml version="1.0"?>
<!--
  Surefoot's reference humanoid: 75 kg, 1.6 m, 28 joints.

  At zero it stands straight with its arms down, and every frame is x forward, y left, z up.
  Frame names follow REP-120. Each inertia is that of a solid box or cylinder of the link's size.
-->
<robot name="surefoot_reference">
  <material name="shell"><color rgba="0.92 0.93 0.95 1"/></material>
  <material name="frame"><color rgba="0.17 0.19 0.23 1"/></material>
  <material name="accent"><color rgba="0.96 0.45 0.1 1"/></material>
  <material name="light"><color rgba="0.3 0.85 1 1"/></material>

  <!-- Pelvis, torso and head -->
  <link name="base_link">
    <inertial>
      <origin xyz="0 0 0"/>
      <mass value="9.0"/>
      <inertia ixx="0.0634" iyy="0.0344" izz="0.0724" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.078" length="0.16"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0.08 0"/><geometry><sphere radius="0.078"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 -0.08 0"/><geometry><sphere radius="0.078"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0 -0.07" rpy="0 1.5708 0"/><geometry><cylinder radius="0.04" length="0.09"/></geometry><material name="frame"/></visual>
    <collision><origin xyz="0 0 0"/><geometry><box size="0.156 0.31 0.15"/></geometry></collision>
  </link>
  <joint name="imu_link_joint" type="fixed"><parent link="base_link"/><child link="imu_link"/><origin xyz="0 0 0"/></joint>
  <link name="imu_link"/>
  <joint name="waist_yaw" type="revolute">
    <parent link="base_link"/><child link="waist"/><origin xyz="0 0 0.1"/><axis xyz="0 0 1"/>
    <limit lower="-1.2" upper="1.2" effort="120" velocity="10"/>
  </joint>
  <link name="waist">
    <inertial>
      <origin xyz="0 0 0"/>
      <mass value="1.5"/>
      <inertia ixx="0.00264" iyy="0.00264" izz="0.00368" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0 0 0"/><geometry><cylinder radius="0.07" length="0.09"/></geometry><material name="frame"/></visual>
  </link>
  <joint name="waist_pitch" type="revolute">
    <parent link="waist"/><child link="torso"/><origin xyz="0 0 0.03"/><axis xyz="0 1 0"/>
    <limit lower="-0.5" upper="1.0" effort="180" velocity="8"/>
  </joint>
  <link name="torso">
    <inertial>
      <origin xyz="-0.005 0 0.18"/>
      <mass value="18.0"/>
      <inertia ixx="0.308" iyy="0.228" izz="0.189" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0 0 0.04"/><geometry><cylinder radius="0.078" length="0.08"/></geometry><material name="frame"/></visual>
    <visual><origin xyz="0 0.055 0.195"/><geometry><cylinder radius="0.092" length="0.11"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0.055 0.14"/><geometry><sphere radius="0.092"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0.055 0.25"/><geometry><sphere radius="0.092"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 -0.055 0.195"/><geometry><cylinder radius="0.092" length="0.11"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 -0.055 0.14"/><geometry><sphere radius="0.092"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 -0.055 0.25"/><geometry><sphere radius="0.092"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0 0.195"/><geometry><box size="0.184 0.11 0.11"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0 0.25" rpy="1.5708 0 0"/><geometry><cylinder radius="0.092" length="0.11"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0 0.14" rpy="1.5708 0 0"/><geometry><cylinder radius="0.092" length="0.11"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="-0.105 0 0.195"/><geometry><box size="0.06 0.18 0.2"/></geometry><material name="frame"/></visual>
    <visual><origin xyz="0.091 0 0.215" rpy="0 1.5708 0"/><geometry><cylinder radius="0.034" length="0.012"/></geometry><material name="accent"/></visual>
    <visual><origin xyz="0.091 0 0.215" rpy="0 1.5708 0"/><geometry><cylinder radius="0.018" length="0.016"/></geometry><material name="light"/></visual>
    <visual><origin xyz="0 0 0.275" rpy="1.5708 0 0"/><geometry><cylinder radius="0.04" length="0.34"/></geometry><material name="frame"/></visual>
    <collision><origin xyz="-0.018 0 0.195"/><geometry><box size="0.22 0.29 0.3"/></geometry></collision>
  </link>
  <joint name="neck_yaw" type="revolute">
    <parent link="torso"/><child link="neck"/><origin xyz="0 0 0.35"/><axis xyz="0 0 1"/>
    <limit lower="-1.4" upper="1.4" effort="15" velocity="8"/>
  </joint>
  <link name="neck">
    <inertial>
      <origin xyz="0 0 0.015"/>
      <mass value="0.5"/>
      <inertia ixx="0.000357" iyy="0.000357" izz="0.000306" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0 0 0.015"/><geometry><cylinder radius="0.035" length="0.07"/></geometry><material name="frame"/></visual>
  </link>
  <joint name="neck_pitch" type="revolute">
    <parent link="neck"/><child link="head"/><origin xyz="0 0 0.04"/><axis xyz="0 1 0"/>
    <limit lower="-0.6" upper="0.9" effort="15" velocity="8"/>
  </joint>
  <link name="head">
    <inertial>
      <origin xyz="0.005 0 0.075"/>
      <mass value="3.0"/>
      <inertia ixx="0.012" iyy="0.012" izz="0.0096" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0.005 0 0.0765"/><geometry><cylinder radius="0.082" length="0.023"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0.005 0 0.065"/><geometry><sphere radius="0.082"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0.005 0 0.088"/><geometry><sphere radius="0.082"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0.028 0 0.074"/><geometry><sphere radius="0.07"/></geometry><material name="frame"/></visual>
    <visual><origin xyz="0.086 0.025 0.086"/><geometry><sphere radius="0.011"/></geometry><material name="light"/></visual>
    <visual><origin xyz="0.086 -0.025 0.086"/><geometry><sphere radius="0.011"/></geometry><material name="light"/></visual>
    <visual><origin xyz="0 0 0.075" rpy="1.5708 0 0"/><geometry><cylinder radius="0.03" length="0.172"/></geometry><material name="accent"/></visual>
    <collision><origin xyz="0.005 0 0.077"/><geometry><sphere radius="0.09"/></geometry></collision>
  </link>
  <joint name="gaze_joint" type="fixed"><parent link="head"/><child link="gaze"/><origin xyz="0.095 0 0.086"/></joint>
  <link name="gaze"/>

  <!-- Left leg -->
  <joint name="l_hip_yaw" type="revolute">
    <parent link="base_link"/><child link="l_hip_yaw_link"/><origin xyz="0 0.095 -0.07"/><axis xyz="0 0 1"/>
    <limit lower="-0.7" upper="1.1" effort="120" velocity="12"/>
  </joint>
  <link name="l_hip_yaw_link">
    <inertial>
      <origin xyz="0 0 0.04"/>
      <mass value="1.5"/>
      <inertia ixx="0.00155" iyy="0.00155" izz="0.00188" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0 0 0.03"/><geometry><cylinder radius="0.05" length="0.05"/></geometry><material name="frame"/></visual>
  </link>
  <joint name="l_hip_roll" type="revolute">
    <parent link="l_hip_yaw_link"/><child link="l_hip_roll_link"/><origin xyz="0 0 0"/><axis xyz="1 0 0"/>
    <limit lower="-0.55" upper="0.9" effort="200" velocity="12"/>
  </joint>
  <link name="l_hip_roll_link">
    <inertial>
      <origin xyz="-0.01 0 0"/>
      <mass value="2.0"/>
      <inertia ixx="0.00302" iyy="0.00391" izz="0.00391" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0 0 0"/><geometry><sphere radius="0.066"/></geometry><material name="frame"/></visual>
  </link>
  <joint name="l_hip_pitch" type="revolute">
    <parent link="l_hip_roll_link"/><child link="l_thigh"/><origin xyz="0 0 0"/><axis xyz="0 1 0"/>
    <limit lower="-2.1" upper="0.8" effort="220" velocity="14"/>
  </joint>
  <link name="l_thigh">
    <inertial>
      <origin xyz="0 0 -0.17"/>
      <mass value="6.5"/>
      <inertia ixx="0.0764" iyy="0.0764" izz="0.0125" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0 0.058 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.04" length="0.03"/></geometry><material name="accent"/></visual>
    <visual><origin xyz="0 0 -0.155"/><geometry><cylinder radius="0.063" length="0.13"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0 -0.09"/><geometry><sphere radius="0.063"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0 -0.22"/><geometry><sphere radius="0.063"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0 -0.255"/><geometry><cylinder radius="0.053" length="0.07"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0 -0.22"/><geometry><sphere radius="0.053"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0 -0.29"/><geometry><sphere radius="0.053"/></geometry><material name="shell"/></visual>
    <collision><origin xyz="0 0 -0.18"/><geometry><cylinder radius="0.06" length="0.26"/></geometry></collision>
  </link>
  <joint name="l_knee" type="revolute">
    <parent link="l_thigh"/><child link="l_shin"/><origin xyz="0 0 -0.38"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="2.5" effort="300" velocity="14"/>
  </joint>
  <link name="l_shin">
    <inertial>
      <origin xyz="0 0 -0.16"/>
      <mass value="4.5"/>
      <inertia ixx="0.0514" iyy="0.0514" izz="0.00563" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.052" length="0.1"/></geometry><material name="frame"/></visual>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.03" length="0.112"/></geometry><material name="accent"/></visual>
    <visual><origin xyz="0 0 -0.13"/><geometry><cylinder radius="0.052" length="0.09"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0 -0.085"/><geometry><sphere radius="0.052"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0 -0.175"/><geometry><sphere radius="0.052"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0 -0.2325"/><geometry><cylinder radius="0.041" length="0.115"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0 -0.175"/><geometry><sphere radius="0.041"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0 -0.29"/><geometry><sphere radius="0.041"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0 -0.34"/><geometry><cylinder radius="0.026" length="0.08"/></geometry><material name="frame"/></visual>
    <collision><origin xyz="0 0 -0.13"/><geometry><cylinder radius="0.052" length="0.36"/></geometry></collision>
  </link>
  <joint name="l_ankle_pitch" type="revolute">
    <parent link="l_shin"/><child link="l_ankle_pitch_link"/><origin xyz="0 0 -0.38"/><axis xyz="0 1 0"/>
    <limit lower="-1.2" upper="0.85" effort="160" velocity="12"/>
  </joint>
  <link name="l_ankle_pitch_link">
    <inertial>
      <origin xyz="0 0 0"/>
      <mass value="0.6"/>
      <inertia ixx="0.000504" iyy="0.000368" izz="0.000504" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.035" length="0.076"/></geometry><material name="frame"/></visual>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.018" length="0.086"/></geometry><material name="accent"/></visual>
  </link>
  <joint name="l_ankle_roll" type="revolute">
    <parent link="l_ankle_pitch_link"/><child link="l_ankle"/><origin xyz="0 0 0"/><axis xyz="1 0 0"/>
    <limit lower="-0.55" upper="0.55" effort="90" velocity="12"/>
  </joint>
  <link name="l_ankle">
    <inertial>
      <origin xyz="0.025 0 -0.05"/>
      <mass value="1.5"/>
      <inertia ixx="0.00183" iyy="0.00751" izz="0.00871" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0.03 0 -0.071"/><geometry><box size="0.24 0.11 0.018"/></geometry><material name="frame"/></visual>
    <visual><origin xyz="-0.008 0 -0.044"/><geometry><box size="0.15 0.1 0.036"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0.103 0 -0.05" rpy="0 0.3 0"/><geometry><box size="0.085 0.1 0.02"/></geometry><material name="shell"/></visual>
    <collision><origin xyz="0.03 0 -0.06"/><geometry><box size="0.24 0.11 0.04"/></geometry></collision>
  </link>
  <joint name="l_sole_joint" type="fixed"><parent link="l_ankle"/><child link="l_sole"/><origin xyz="0.03 0 -0.08"/></joint>
  <link name="l_sole"/>
  <joint name="l_toe_joint" type="fixed"><parent link="l_ankle"/><child link="l_toe"/><origin xyz="0.15 0 -0.08"/></joint>
  <link name="l_toe"/>

  <!-- Right leg -->
  <joint name="r_hip_yaw" type="revolute">
    <parent link="base_link"/><child link="r_hip_yaw_link"/><origin xyz="0 -0.095 -0.07"/><axis xyz="0 0 1"/>
    <limit lower="-1.1" upper="0.7" effort="120" velocity="12"/>
  </joint>
  <link name="r_hip_yaw_link">
    <inertial>
      <origin xyz="0 0 0.04"/>
      <mass value="1.5"/>
      <inertia ixx="0.00155" iyy="0.00155" izz="0.00188" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0 0 0.03"/><geometry><cylinder radius="0.05" length="0.05"/></geometry><material name="frame"/></visual>
  </link>
  <joint name="r_hip_roll" type="revolute">
    <parent link="r_hip_yaw_link"/><child link="r_hip_roll_link"/><origin xyz="0 0 0"/><axis xyz="1 0 0"/>
    <limit lower="-0.9" upper="0.55" effort="200" velocity="12"/>
  </joint>
  <link name="r_hip_roll_link">
    <inertial>
      <origin xyz="-0.01 0 0"/>
      <mass value="2.0"/>
      <inertia ixx="0.00302" iyy="0.00391" izz="0.00391" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0 0 0"/><geometry><sphere radius="0.066"/></geometry><material name="frame"/></visual>
  </link>
  <joint name="r_hip_pitch" type="revolute">
    <parent link="r_hip_roll_link"/><child link="r_thigh"/><origin xyz="0 0 0"/><axis xyz="0 1 0"/>
    <limit lower="-2.1" upper="0.8" effort="220" velocity="14"/>
  </joint>
  <link name="r_thigh">
    <inertial>
      <origin xyz="0 0 -0.17"/>
      <mass value="6.5"/>
      <inertia ixx="0.0764" iyy="0.0764" izz="0.0125" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0 -0.058 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.04" length="0.03"/></geometry><material name="accent"/></visual>
    <visual><origin xyz="0 0 -0.155"/><geometry><cylinder radius="0.063" length="0.13"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0 -0.09"/><geometry><sphere radius="0.063"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0 -0.22"/><geometry><sphere radius="0.063"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0 -0.255"/><geometry><cylinder radius="0.053" length="0.07"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0 -0.22"/><geometry><sphere radius="0.053"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0 -0.29"/><geometry><sphere radius="0.053"/></geometry><material name="shell"/></visual>
    <collision><origin xyz="0 0 -0.18"/><geometry><cylinder radius="0.06" length="0.26"/></geometry></collision>
  </link>
  <joint name="r_knee" type="revolute">
    <parent link="r_thigh"/><child link="r_shin"/><origin xyz="0 0 -0.38"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="2.5" effort="300" velocity="14"/>
  </joint>
  <link name="r_shin">
    <inertial>
      <origin xyz="0 0 -0.16"/>
      <mass value="4.5"/>
      <inertia ixx="0.0514" iyy="0.0514" izz="0.00563" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.052" length="0.1"/></geometry><material name="frame"/></visual>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.03" length="0.112"/></geometry><material name="accent"/></visual>
    <visual><origin xyz="0 0 -0.13"/><geometry><cylinder radius="0.052" length="0.09"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0 -0.085"/><geometry><sphere radius="0.052"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0 -0.175"/><geometry><sphere radius="0.052"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0 -0.2325"/><geometry><cylinder radius="0.041" length="0.115"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0 -0.175"/><geometry><sphere radius="0.041"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0 -0.29"/><geometry><sphere radius="0.041"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0 -0.34"/><geometry><cylinder radius="0.026" length="0.08"/></geometry><material name="frame"/></visual>
    <collision><origin xyz="0 0 -0.13"/><geometry><cylinder radius="0.052" length="0.36"/></geometry></collision>
  </link>
  <joint name="r_ankle_pitch" type="revolute">
    <parent link="r_shin"/><child link="r_ankle_pitch_link"/><origin xyz="0 0 -0.38"/><axis xyz="0 1 0"/>
    <limit lower="-1.2" upper="0.85" effort="160" velocity="12"/>
  </joint>
  <link name="r_ankle_pitch_link">
    <inertial>
      <origin xyz="0 0 0"/>
      <mass value="0.6"/>
      <inertia ixx="0.000504" iyy="0.000368" izz="0.000504" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.035" length="0.076"/></geometry><material name="frame"/></visual>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.018" length="0.086"/></geometry><material name="accent"/></visual>
  </link>
  <joint name="r_ankle_roll" type="revolute">
    <parent link="r_ankle_pitch_link"/><child link="r_ankle"/><origin xyz="0 0 0"/><axis xyz="1 0 0"/>
    <limit lower="-0.55" upper="0.55" effort="90" velocity="12"/>
  </joint>
  <link name="r_ankle">
    <inertial>
      <origin xyz="0.025 0 -0.05"/>
      <mass value="1.5"/>
      <inertia ixx="0.00183" iyy="0.00751" izz="0.00871" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0.03 0 -0.071"/><geometry><box size="0.24 0.11 0.018"/></geometry><material name="frame"/></visual>
    <visual><origin xyz="-0.008 0 -0.044"/><geometry><box size="0.15 0.1 0.036"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0.103 0 -0.05" rpy="0 0.3 0"/><geometry><box size="0.085 0.1 0.02"/></geometry><material name="shell"/></visual>
    <collision><origin xyz="0.03 0 -0.06"/><geometry><box size="0.24 0.11 0.04"/></geometry></collision>
  </link>
  <joint name="r_sole_joint" type="fixed"><parent link="r_ankle"/><child link="r_sole"/><origin xyz="0.03 0 -0.08"/></joint>
  <link name="r_sole"/>
  <joint name="r_toe_joint" type="fixed"><parent link="r_ankle"/><child link="r_toe"/><origin xyz="0.15 0 -0.08"/></joint>
  <link name="r_toe"/>

  <!-- Left arm -->
  <joint name="l_shoulder_pitch" type="revolute">
    <parent link="torso"/><child link="l_shoulder_pitch_link"/><origin xyz="0 0.2 0.275"/><axis xyz="0 1 0"/>
    <limit lower="-3" upper="1.2" effort="60" velocity="10"/>
  </joint>
  <link name="l_shoulder_pitch_link">
    <inertial>
      <origin xyz="0 0 0"/>
      <mass value="0.6"/>
      <inertia ixx="0.000484" iyy="0.000607" izz="0.000484" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0 -0.04 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.048" length="0.02"/></geometry><material name="accent"/></visual>
  </link>
  <joint name="l_shoulder_roll" type="revolute">
    <parent link="l_shoulder_pitch_link"/><child link="l_shoulder_roll_link"/><origin xyz="0 0 0"/><axis xyz="1 0 0"/>
    <limit lower="-0.15" upper="2.6" effort="60" velocity="10"/>
  </joint>
  <link name="l_shoulder_roll_link">
    <inertial>
      <origin xyz="0 0 0"/>
      <mass value="0.6"/>
      <inertia ixx="0.000607" iyy="0.000549" izz="0.000549" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0 0 0"/><geometry><sphere radius="0.056"/></geometry><material name="shell"/></visual>
  </link>
  <joint name="l_shoulder_yaw" type="revolute">
    <parent link="l_shoulder_roll_link"/><child link="l_upper_arm"/><origin xyz="0 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-1.6" upper="1.6" effort="30" velocity="10"/>
  </joint>
  <link name="l_upper_arm">
    <inertial>
      <origin xyz="0 0 -0.14"/>
      <mass value="1.5"/>
      <inertia ixx="0.0078" iyy="0.0078" izz="0.0012" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0 0 -0.13"/><geometry><cylinder radius="0.028" length="0.26"/></geometry><material name="frame"/></visual>
    <visual><origin xyz="0 0 -0.15"/><geometry><cylinder radius="0.041" length="0.1"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0 -0.1"/><geometry><sphere radius="0.041"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0 -0.2"/><geometry><sphere radius="0.041"/></geometry><material name="shell"/></visual>
    <collision><origin xyz="0 0 -0.14"/><geometry><cylinder radius="0.041" length="0.22"/></geometry></collision>
  </link>
  <joint name="l_elbow" type="revolute">
    <parent link="l_upper_arm"/><child link="l_forearm"/><origin xyz="0 0 -0.27"/><axis xyz="0 1 0"/>
    <limit lower="-2.5" upper="0" effort="40" velocity="10"/>
  </joint>
  <link name="l_forearm">
    <inertial>
      <origin xyz="0 0 -0.1"/>
      <mass value="1.2"/>
      <inertia ixx="0.00521" iyy="0.00521" izz="0.000735" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.035" length="0.066"/></geometry><material name="frame"/></visual>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.019" length="0.076"/></geometry><material name="accent"/></visual>
    <visual><origin xyz="0 0 -0.12"/><geometry><cylinder radius="0.036" length="0.11"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0 -0.065"/><geometry><sphere radius="0.036"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0 -0.175"/><geometry><sphere radius="0.036"/></geometry><material name="shell"/></visual>
    <collision><origin xyz="0 0 -0.11"/><geometry><cylinder radius="0.036" length="0.2"/></geometry></collision>
  </link>
  <joint name="l_wrist_yaw" type="revolute">
    <parent link="l_forearm"/><child link="l_wrist_yaw_link"/><origin xyz="0 0 -0.235"/><axis xyz="0 0 1"/>
    <limit lower="-1.6" upper="1.6" effort="12" velocity="10"/>
  </joint>
  <link name="l_wrist_yaw_link">
    <inertial>
      <origin xyz="0 0 0.015"/>
      <mass value="0.4"/>
      <inertia ixx="0.000151" iyy="0.000151" izz="0.000135" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0 0 0.015"/><geometry><cylinder radius="0.023" length="0.05"/></geometry><material name="frame"/></visual>
  </link>
  <joint name="l_wrist_pitch" type="revolute">
    <parent link="l_wrist_yaw_link"/><child link="l_wrist"/><origin xyz="0 0 0"/><axis xyz="0 1 0"/>
    <limit lower="-1.2" upper="1.2" effort="12" velocity="10"/>
  </joint>
  <link name="l_wrist">
    <inertial>
      <origin xyz="0 0 -0.06"/>
      <mass value="0.6"/>
      <inertia ixx="0.000781" iyy="0.000965" izz="0.000306" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0 0 -0.045"/><geometry><box size="0.066 0.028 0.07"/></geometry><material name="frame"/></visual>
    <visual><origin xyz="0 -0.009 -0.102" rpy="-0.4 0 0"/><geometry><box size="0.062 0.018 0.056"/></geometry><material name="frame"/></visual>
    <visual><origin xyz="0.04 -0.008 -0.055" rpy="0 -0.4 0"/><geometry><box size="0.018 0.018 0.05"/></geometry><material name="frame"/></visual>
    <collision><origin xyz="0 0 -0.07"/><geometry><box size="0.07 0.04 0.12"/></geometry></collision>
  </link>
  <joint name="l_gripper_joint" type="fixed"><parent link="l_wrist"/><child link="l_gripper"/><origin xyz="0 0 -0.08"/></joint>
  <link name="l_gripper"/>

  <!-- Right arm -->
  <joint name="r_shoulder_pitch" type="revolute">
    <parent link="torso"/><child link="r_shoulder_pitch_link"/><origin xyz="0 -0.2 0.275"/><axis xyz="0 1 0"/>
    <limit lower="-3" upper="1.2" effort="60" velocity="10"/>
  </joint>
  <link name="r_shoulder_pitch_link">
    <inertial>
      <origin xyz="0 0 0"/>
      <mass value="0.6"/>
      <inertia ixx="0.000484" iyy="0.000607" izz="0.000484" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0 0.04 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.048" length="0.02"/></geometry><material name="accent"/></visual>
  </link>
  <joint name="r_shoulder_roll" type="revolute">
    <parent link="r_shoulder_pitch_link"/><child link="r_shoulder_roll_link"/><origin xyz="0 0 0"/><axis xyz="1 0 0"/>
    <limit lower="-2.6" upper="0.15" effort="60" velocity="10"/>
  </joint>
  <link name="r_shoulder_roll_link">
    <inertial>
      <origin xyz="0 0 0"/>
      <mass value="0.6"/>
      <inertia ixx="0.000607" iyy="0.000549" izz="0.000549" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0 0 0"/><geometry><sphere radius="0.056"/></geometry><material name="shell"/></visual>
  </link>
  <joint name="r_shoulder_yaw" type="revolute">
    <parent link="r_shoulder_roll_link"/><child link="r_upper_arm"/><origin xyz="0 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-1.6" upper="1.6" effort="30" velocity="10"/>
  </joint>
  <link name="r_upper_arm">
    <inertial>
      <origin xyz="0 0 -0.14"/>
      <mass value="1.5"/>
      <inertia ixx="0.0078" iyy="0.0078" izz="0.0012" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0 0 -0.13"/><geometry><cylinder radius="0.028" length="0.26"/></geometry><material name="frame"/></visual>
    <visual><origin xyz="0 0 -0.15"/><geometry><cylinder radius="0.041" length="0.1"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0 -0.1"/><geometry><sphere radius="0.041"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0 -0.2"/><geometry><sphere radius="0.041"/></geometry><material name="shell"/></visual>
    <collision><origin xyz="0 0 -0.14"/><geometry><cylinder radius="0.041" length="0.22"/></geometry></collision>
  </link>
  <joint name="r_elbow" type="revolute">
    <parent link="r_upper_arm"/><child link="r_forearm"/><origin xyz="0 0 -0.27"/><axis xyz="0 1 0"/>
    <limit lower="-2.5" upper="0" effort="40" velocity="10"/>
  </joint>
  <link name="r_forearm">
    <inertial>
      <origin xyz="0 0 -0.1"/>
      <mass value="1.2"/>
      <inertia ixx="0.00521" iyy="0.00521" izz="0.000735" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.035" length="0.066"/></geometry><material name="frame"/></visual>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.019" length="0.076"/></geometry><material name="accent"/></visual>
    <visual><origin xyz="0 0 -0.12"/><geometry><cylinder radius="0.036" length="0.11"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0 -0.065"/><geometry><sphere radius="0.036"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0 -0.175"/><geometry><sphere radius="0.036"/></geometry><material name="shell"/></visual>
    <collision><origin xyz="0 0 -0.11"/><geometry><cylinder radius="0.036" length="0.2"/></geometry></collision>
  </link>
  <joint name="r_wrist_yaw" type="revolute">
    <parent link="r_forearm"/><child link="r_wrist_yaw_link"/><origin xyz="0 0 -0.235"/><axis xyz="0 0 1"/>
    <limit lower="-1.6" upper="1.6" effort="12" velocity="10"/>
  </joint>
  <link name="r_wrist_yaw_link">
    <inertial>
      <origin xyz="0 0 0.015"/>
      <mass value="0.4"/>
      <inertia ixx="0.000151" iyy="0.000151" izz="0.000135" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0 0 0.015"/><geometry><cylinder radius="0.023" length="0.05"/></geometry><material name="frame"/></visual>
  </link>
  <joint name="r_wrist_pitch" type="revolute">
    <parent link="r_wrist_yaw_link"/><child link="r_wrist"/><origin xyz="0 0 0"/><axis xyz="0 1 0"/>
    <limit lower="-1.2" upper="1.2" effort="12" velocity="10"/>
  </joint>
  <link name="r_wrist">
    <inertial>
      <origin xyz="0 0 -0.06"/>
      <mass value="0.6"/>
      <inertia ixx="0.000781" iyy="0.000965" izz="0.000306" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0 0 -0.045"/><geometry><box size="0.066 0.028 0.07"/></geometry><material name="frame"/></visual>
    <visual><origin xyz="0 0.009 -0.102" rpy="0.4 0 0"/><geometry><box size="0.062 0.018 0.056"/></geometry><material name="frame"/></visual>
    <visual><origin xyz="0.04 0.008 -0.055" rpy="0 -0.4 0"/><geometry><box size="0.018 0.018 0.05"/></geometry><material name="frame"/></visual>
    <collision><origin xyz="0 0 -0.07"/><geometry><box size="0.07 0.04 0.12"/></geometry></collision>
  </link>
  <joint name="r_gripper_joint" type="fixed"><parent link="r_wrist"/><child link="r_gripper"/><origin xyz="0 0 -0.08"/></joint>
  <link name="r_gripper"/>
</robot>
