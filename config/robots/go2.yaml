# The Unitree Go2. Its links, limits and IMU are those of
# robots/go2_description/urdf/ in github.com/unitreerobotics/unitree_ros at d6f13aa: BSD-3-Clause,
# (c) Unitree Robotics.
# Its rotors and its knees' friction are fitted to a recording of a real Go2 in the air, by Yasen
# Jia (github.com/lupinjia/genesis_lr). Its torque-speed curve is that of unitree_rl_lab.
# A rotor's mass is counted in the link that carries it.
# SI units. An inertia is about the centre of mass: xx, yy, zz, xy, xz, yz.
format: 1
name: go2
stand_height: 0.303
trunk:
  mass: 7.279
  com: [0.0201530638824, 0.0, -0.00510895535101]
  inertia: [0.02573761894851, 0.1031209538931, 0.1128090234446, 0.00012166, 0.00153423539881, -3.12e-05]
  size: [0.3762, 0.0935, 0.114]
legs:
  FR:
    stand: [0.0, -0.855, 1.7104]
    rest: [-0.6, -1.3363, 2.6727]
    foot:
      position: [-0.002, 0.0, -0.213]
      radius: 0.022
    shapes: {thigh: 0.01225, shin: 0.013}
    joints:
    - name: FR_hip_joint
      position: [0.1934, -0.0465, 0.0]
      axis: [1.0, 0.0, 0.0]
      limits: [-1.0472, 1.0472]
      link:
        mass: 0.767
        com: [-0.004773402868318, -0.001697483702738, -9.2816166884e-05]
        inertia: [0.000539991517811, 0.000998136964786, 0.000658284747862, 2.122099332e-06, 1.06539255e-06,
          1.402735265e-06]
      rotor:
        mass: 0.0
        inertia: [0.000175, 8.75e-05, 8.75e-05, 0.0, 0.0, 0.0]
        position: [0.1934, -0.0465, 0.0]
      actuator: {torque_limit: 23.7, gear_ratio: 6.33, friction: 0.2, speed_limit: 30.1, full_torque_share: 0.45,
        max_temperature: 90.0, angle_step: 3.0e-05, rate_step: 0.004}
    - name: FR_thigh_joint
      sign: -1
      position: [0.0, -0.0955, 0.0]
      axis: [0.0, -1.0, 0.0]
      limits: [-3.4907, 1.5708]
      link:
        mass: 1.241
        com: [-0.003471780821918, 0.02302074939565, -0.03035487510073]
        inertia: [0.005996333341209, 0.00600133940997, 0.001099147165167, -9.0305334356e-05, -0.000299103923726,
          -0.000835150918034]
      rotor:
        mass: 0.0
        inertia: [8.75e-05, 0.000175, 8.75e-05, 0.0, 0.0, 0.0]
        position: [0.0, -0.0955, 0.0]
      actuator: {torque_limit: 23.7, gear_ratio: 6.33, friction: 0.2, speed_limit: 30.1, full_torque_share: 0.45,
        max_temperature: 90.0, angle_step: 3.0e-05, rate_step: 0.004}
    - name: FR_calf_joint
      sign: -1
      position: [0.0, 0.0, -0.213]
      axis: [0.0, -1.0, 0.0]
      limits: [0.83776, 2.7227]
      link:
        mass: 0.194
        com: [0.004350103092784, 0.000773969072165, -0.135206185567]
        inertia: [0.001394581937371, 0.001415505295175, 4.3483727392e-05, -5.09654021e-07, 1.47595876e-07,
          -1.1313958763e-05]
      rotor:
        mass: 0.0
        inertia: [6.8e-05, 0.000136, 6.8e-05, 0.0, 0.0, 0.0]
        position: [0.0, 0.0, -0.213]
      actuator: {torque_limit: 45.43, gear_ratio: 12.13, friction: 0.66, speed_limit: 15.7, full_torque_share: 0.45,
        max_temperature: 90.0, angle_step: 1.6e-05, rate_step: 0.0021}
  FL:
    stand: [0.0, -0.855, 1.7104]
    rest: [0.6, -1.3363, 2.6727]
    foot:
      position: [-0.002, 0.0, -0.213]
      radius: 0.022
    shapes: {thigh: 0.01225, shin: 0.012}
    joints:
    - name: FL_hip_joint
      position: [0.1934, 0.0465, 0.0]
      axis: [1.0, 0.0, 0.0]
      limits: [-1.0472, 1.0472]
      link:
        mass: 0.767
        com: [-0.004773402868318, 0.001697483702738, -9.2816166884e-05]
        inertia: [0.000539991517811, 0.000998136964786, 0.000658284747862, -2.122099332e-06, 1.06539255e-06,
          -1.402735265e-06]
      rotor:
        mass: 0.0
        inertia: [0.000175, 8.75e-05, 8.75e-05, 0.0, 0.0, 0.0]
        position: [0.1934, 0.0465, 0.0]
      actuator: {torque_limit: 23.7, gear_ratio: 6.33, friction: 0.2, speed_limit: 30.1, full_torque_share: 0.45,
        max_temperature: 90.0, angle_step: 3.0e-05, rate_step: 0.004}
    - name: FL_thigh_joint
      sign: -1
      position: [0.0, 0.0955, 0.0]
      axis: [0.0, -1.0, 0.0]
      limits: [-3.4907, 1.5708]
      link:
        mass: 1.241
        com: [-0.003471780821918, -0.02302074939565, -0.03035487510073]
        inertia: [0.005996333341209, 0.00600133940997, 0.001099147165167, 9.0305334356e-05, -0.000299103923726,
          0.000835150918034]
      rotor:
        mass: 0.0
        inertia: [8.75e-05, 0.000175, 8.75e-05, 0.0, 0.0, 0.0]
        position: [0.0, 0.0955, 0.0]
      actuator: {torque_limit: 23.7, gear_ratio: 6.33, friction: 0.2, speed_limit: 30.1, full_torque_share: 0.45,
        max_temperature: 90.0, angle_step: 3.0e-05, rate_step: 0.004}
    - name: FL_calf_joint
      sign: -1
      position: [0.0, 0.0, -0.213]
      axis: [0.0, -1.0, 0.0]
      limits: [0.83776, 2.7227]
      link:
        mass: 0.194
        com: [0.004350103092784, -0.000773969072165, -0.135206185567]
        inertia: [0.001394581937371, 0.001415505295175, 4.3483727392e-05, 5.09654021e-07, 1.47595876e-07,
          1.1313958763e-05]
      rotor:
        mass: 0.0
        inertia: [6.8e-05, 0.000136, 6.8e-05, 0.0, 0.0, 0.0]
        position: [0.0, 0.0, -0.213]
      actuator: {torque_limit: 45.43, gear_ratio: 12.13, friction: 0.66, speed_limit: 15.7, full_torque_share: 0.45,
        max_temperature: 90.0, angle_step: 1.6e-05, rate_step: 0.0021}
  HR:
    stand: [0.0, -0.855, 1.7104]
    rest: [-0.6, -1.3363, 2.6727]
    foot:
      position: [-0.002, 0.0, -0.213]
      radius: 0.022
    shapes: {thigh: 0.01225, shin: 0.013}
    joints:
    - name: RR_hip_joint
      position: [-0.1934, -0.0465, 0.0]
      axis: [1.0, 0.0, 0.0]
      limits: [-1.0472, 1.0472]
      link:
        mass: 0.767
        com: [0.004773402868318, -0.001697483702738, -9.2816166884e-05]
        inertia: [0.000539991517811, 0.000998136964786, 0.000658284747862, -2.122099332e-06, -1.06539255e-06,
          1.402735265e-06]
      rotor:
        mass: 0.0
        inertia: [0.000175, 8.75e-05, 8.75e-05, 0.0, 0.0, 0.0]
        position: [-0.1934, -0.0465, 0.0]
      actuator: {torque_limit: 23.7, gear_ratio: 6.33, friction: 0.2, speed_limit: 30.1, full_torque_share: 0.45,
        max_temperature: 90.0, angle_step: 3.0e-05, rate_step: 0.004}
    - name: RR_thigh_joint
      sign: -1
      position: [0.0, -0.0955, 0.0]
      axis: [0.0, -1.0, 0.0]
      limits: [-4.5379, 0.5236]
      link:
        mass: 1.241
        com: [-0.003471780821918, 0.02302074939565, -0.03035487510073]
        inertia: [0.005996333341209, 0.00600133940997, 0.001099147165167, -9.0305334356e-05, -0.000299103923726,
          -0.000835150918034]
      rotor:
        mass: 0.0
        inertia: [8.75e-05, 0.000175, 8.75e-05, 0.0, 0.0, 0.0]
        position: [0.0, -0.0955, 0.0]
      actuator: {torque_limit: 23.7, gear_ratio: 6.33, friction: 0.2, speed_limit: 30.1, full_torque_share: 0.45,
        max_temperature: 90.0, angle_step: 3.0e-05, rate_step: 0.004}
    - name: RR_calf_joint
      sign: -1
      position: [0.0, 0.0, -0.213]
      axis: [0.0, -1.0, 0.0]
      limits: [0.83776, 2.7227]
      link:
        mass: 0.194
        com: [0.004350103092784, 0.000773969072165, -0.135206185567]
        inertia: [0.001394581937371, 0.001415505295175, 4.3483727392e-05, -5.09654021e-07, 1.47595876e-07,
          -1.1313958763e-05]
      rotor:
        mass: 0.0
        inertia: [6.8e-05, 0.000136, 6.8e-05, 0.0, 0.0, 0.0]
        position: [0.0, 0.0, -0.213]
      actuator: {torque_limit: 45.43, gear_ratio: 12.13, friction: 0.66, speed_limit: 15.7, full_torque_share: 0.45,
        max_temperature: 90.0, angle_step: 1.6e-05, rate_step: 0.0021}
  HL:
    stand: [0.0, -0.855, 1.7104]
    rest: [0.6, -1.3363, 2.6727]
    foot:
      position: [-0.002, 0.0, -0.213]
      radius: 0.022
    shapes: {thigh: 0.01225, shin: 0.013}
    joints:
    - name: RL_hip_joint
      position: [-0.1934, 0.0465, 0.0]
      axis: [1.0, 0.0, 0.0]
      limits: [-1.0472, 1.0472]
      link:
        mass: 0.767
        com: [0.004773402868318, 0.001697483702738, -9.2816166884e-05]
        inertia: [0.000539991517811, 0.000998136964786, 0.000658284747862, 2.122099332e-06, -1.06539255e-06,
          -1.402735265e-06]
      rotor:
        mass: 0.0
        inertia: [0.000175, 8.75e-05, 8.75e-05, 0.0, 0.0, 0.0]
        position: [-0.1934, 0.0465, 0.0]
      actuator: {torque_limit: 23.7, gear_ratio: 6.33, friction: 0.2, speed_limit: 30.1, full_torque_share: 0.45,
        max_temperature: 90.0, angle_step: 3.0e-05, rate_step: 0.004}
    - name: RL_thigh_joint
      sign: -1
      position: [0.0, 0.0955, 0.0]
      axis: [0.0, -1.0, 0.0]
      limits: [-4.5379, 0.5236]
      link:
        mass: 1.241
        com: [-0.003471780821918, -0.02302074939565, -0.03035487510073]
        inertia: [0.005996333341209, 0.00600133940997, 0.001099147165167, 9.0305334356e-05, -0.000299103923726,
          0.000835150918034]
      rotor:
        mass: 0.0
        inertia: [8.75e-05, 0.000175, 8.75e-05, 0.0, 0.0, 0.0]
        position: [0.0, 0.0955, 0.0]
      actuator: {torque_limit: 23.7, gear_ratio: 6.33, friction: 0.2, speed_limit: 30.1, full_torque_share: 0.45,
        max_temperature: 90.0, angle_step: 3.0e-05, rate_step: 0.004}
    - name: RL_calf_joint
      sign: -1
      position: [0.0, 0.0, -0.213]
      axis: [0.0, -1.0, 0.0]
      limits: [0.83776, 2.7227]
      link:
        mass: 0.194
        com: [0.004350103092784, -0.000773969072165, -0.135206185567]
        inertia: [0.001394581937371, 0.001415505295175, 4.3483727392e-05, 5.09654021e-07, 1.47595876e-07,
          1.1313958763e-05]
      rotor:
        mass: 0.0
        inertia: [6.8e-05, 0.000136, 6.8e-05, 0.0, 0.0, 0.0]
        position: [0.0, 0.0, -0.213]
      actuator: {torque_limit: 45.43, gear_ratio: 12.13, friction: 0.66, speed_limit: 15.7, full_torque_share: 0.45,
        max_temperature: 90.0, angle_step: 1.6e-05, rate_step: 0.0021}
sensors:
  imu_position: [-0.02557, 0.0, 0.04232]
  foot_force: true
  motor_temperature: true
battery: {voltage: 32.0, capacity: 230.0}
