# The Unitree Go1, for simulation. Its links, limits and IMU are those of
# robots/go1_description/urdf/ in github.com/unitreerobotics/unitree_ros at d6f13aa: BSD-3-Clause,
# (c) Unitree Robotics.
# Its rotors are those of that file, behind their gears. Its torque-speed curve is the Go2's, which
# has the same kind of motor, and its friction is an estimate.
# A rotor's mass is counted in the link that carries it.
# SI units. An inertia is about the centre of mass: xx, yy, zz, xy, xz, yz.
format: 1
name: go1
stand_height: 0.297
trunk:
  mass: 5.56108
  com: [0.02086615711337, 0.001859672042121, -0.000469178990412]
  inertia: [0.01815274171488, 0.06800317856948, 0.07743253059934, -0.000247077627157, -0.000291003623566,
    -4.1923289795e-05]
  size: [0.3762, 0.0935, 0.114]
legs:
  FR:
    stand: [0.0, -0.8692, 1.7258]
    rest: [-0.6, -1.3564, 2.7]
    foot:
      position: [0.0, 0.0, -0.213]
      radius: 0.02
    shapes: {thigh: 0.01225, shin: 0.008}
    joints:
    - name: FR_hip_joint
      position: [0.1881, -0.04675, 0.0]
      axis: [1.0, 0.0, 0.0]
      limits: [-0.863, 0.863]
      link:
        mass: 0.68
        com: [-0.004916598529412, 0.00762615, -8.865e-05]
        inertia: [0.000399379785729, 0.000733419392376, 0.000468422090576, 1.4590105669e-05, 1.246099119e-06,
          -1.57532551e-06]
      rotor:
        mass: 0.0
        inertia: [0.000112, 5.6e-05, 5.6e-05, 0.0, 0.0, 0.0]
        position: [0.1881, -0.04675, 0.0]
      actuator: {torque_limit: 23.7, gear_ratio: 6.33, friction: 0.2, speed_limit: 30.1, full_torque_share: 0.45,
        max_temperature: 90.0, angle_step: 3.0e-05, rate_step: 0.004}
    - name: FR_thigh_joint
      sign: -1
      position: [0.0, -0.08, 0.0]
      axis: [0.0, -1.0, 0.0]
      limits: [-4.501, 0.686]
      link:
        mass: 1.009
        com: [-0.00304721506442, 0.0193149950446, -0.03050041625372]
        inertia: [0.00459879646109, 0.0046892240623, 0.000817447856899, -6.1373912804e-05, -0.00022752911681,
          -0.000610808286618]
      rotor:
        mass: 0.0
        inertia: [5.6e-05, 0.000112, 5.6e-05, 0.0, 0.0, 0.0]
        position: [0.0, -0.08, 0.0]
      actuator: {torque_limit: 23.7, gear_ratio: 6.33, friction: 0.2, speed_limit: 30.1, full_torque_share: 0.45,
        max_temperature: 90.0, angle_step: 3.0e-05, rate_step: 0.004}
    - name: FR_calf_joint
      sign: -1
      position: [0.0, 0.0, -0.213]
      axis: [0.0, -1.0, 0.0]
      limits: [0.888, 2.818]
      link:
        mass: 0.195862
        com: [0.004298622570994, 0.000976675904463, -0.1461968941908]
        inertia: [0.001484483954878, 0.001497635448142, 3.6068269425e-05, -6.18826635e-07, -1.7720916802e-05,
          -3.566262379e-06]
      rotor:
        mass: 0.0
        inertia: [5.6e-05, 0.000112, 5.6e-05, 0.0, 0.0, 0.0]
        position: [0.0, 0.0, -0.213]
      actuator: {torque_limit: 35.55, gear_ratio: 9.495, friction: 0.3, speed_limit: 20.06, full_torque_share: 0.45,
        max_temperature: 90.0, angle_step: 2.0e-05, rate_step: 0.0027}
  FL:
    stand: [0.0, -0.8692, 1.7258]
    rest: [0.6, -1.3564, 2.7]
    foot:
      position: [0.0, 0.0, -0.213]
      radius: 0.02
    shapes: {thigh: 0.01225, shin: 0.008}
    joints:
    - name: FL_hip_joint
      position: [0.1881, 0.04675, 0.0]
      axis: [1.0, 0.0, 0.0]
      limits: [-0.863, 0.863]
      link:
        mass: 0.68
        com: [-0.004916598529412, -0.00762615, -8.865e-05]
        inertia: [0.000399379785729, 0.000733419392376, 0.000468422090576, -1.4590105669e-05, 1.246099119e-06,
          1.57532551e-06]
      rotor:
        mass: 0.0
        inertia: [0.000112, 5.6e-05, 5.6e-05, 0.0, 0.0, 0.0]
        position: [0.1881, 0.04675, 0.0]
      actuator: {torque_limit: 23.7, gear_ratio: 6.33, friction: 0.2, speed_limit: 30.1, full_torque_share: 0.45,
        max_temperature: 90.0, angle_step: 3.0e-05, rate_step: 0.004}
    - name: FL_thigh_joint
      sign: -1
      position: [0.0, 0.08, 0.0]
      axis: [0.0, -1.0, 0.0]
      limits: [-4.501, 0.686]
      link:
        mass: 1.009
        com: [-0.00304721506442, -0.0193149950446, -0.03050041625372]
        inertia: [0.00459879646109, 0.0046892240623, 0.000817447856899, 6.1373912804e-05, -0.00022752911681,
          0.000610808286618]
      rotor:
        mass: 0.0
        inertia: [5.6e-05, 0.000112, 5.6e-05, 0.0, 0.0, 0.0]
        position: [0.0, 0.08, 0.0]
      actuator: {torque_limit: 23.7, gear_ratio: 6.33, friction: 0.2, speed_limit: 30.1, full_torque_share: 0.45,
        max_temperature: 90.0, angle_step: 3.0e-05, rate_step: 0.004}
    - name: FL_calf_joint
      sign: -1
      position: [0.0, 0.0, -0.213]
      axis: [0.0, -1.0, 0.0]
      limits: [0.888, 2.818]
      link:
        mass: 0.195862
        com: [0.004298622570994, 0.000976675904463, -0.1461968941908]
        inertia: [0.001484483954878, 0.001497635448142, 3.6068269425e-05, -6.18826635e-07, -1.7720916802e-05,
          -3.566262379e-06]
      rotor:
        mass: 0.0
        inertia: [5.6e-05, 0.000112, 5.6e-05, 0.0, 0.0, 0.0]
        position: [0.0, 0.0, -0.213]
      actuator: {torque_limit: 35.55, gear_ratio: 9.495, friction: 0.3, speed_limit: 20.06, full_torque_share: 0.45,
        max_temperature: 90.0, angle_step: 2.0e-05, rate_step: 0.0027}
  HR:
    stand: [0.0, -0.8692, 1.7258]
    rest: [-0.6, -1.3564, 2.7]
    foot:
      position: [0.0, 0.0, -0.213]
      radius: 0.02
    shapes: {thigh: 0.01225, shin: 0.008}
    joints:
    - name: RR_hip_joint
      position: [-0.1881, -0.04675, 0.0]
      axis: [1.0, 0.0, 0.0]
      limits: [-0.863, 0.863]
      link:
        mass: 0.68
        com: [0.004916598529412, 0.00762615, -8.865e-05]
        inertia: [0.000399379785729, 0.000733419392376, 0.000468422090576, -1.4590105669e-05, -1.246099119e-06,
          -1.57532551e-06]
      rotor:
        mass: 0.0
        inertia: [0.000112, 5.6e-05, 5.6e-05, 0.0, 0.0, 0.0]
        position: [-0.1881, -0.04675, 0.0]
      actuator: {torque_limit: 23.7, gear_ratio: 6.33, friction: 0.2, speed_limit: 30.1, full_torque_share: 0.45,
        max_temperature: 90.0, angle_step: 3.0e-05, rate_step: 0.004}
    - name: RR_thigh_joint
      sign: -1
      position: [0.0, -0.08, 0.0]
      axis: [0.0, -1.0, 0.0]
      limits: [-4.501, 0.686]
      link:
        mass: 1.009
        com: [-0.00304721506442, 0.0193149950446, -0.03050041625372]
        inertia: [0.00459879646109, 0.0046892240623, 0.000817447856899, -6.1373912804e-05, -0.00022752911681,
          -0.000610808286618]
      rotor:
        mass: 0.0
        inertia: [5.6e-05, 0.000112, 5.6e-05, 0.0, 0.0, 0.0]
        position: [0.0, -0.08, 0.0]
      actuator: {torque_limit: 23.7, gear_ratio: 6.33, friction: 0.2, speed_limit: 30.1, full_torque_share: 0.45,
        max_temperature: 90.0, angle_step: 3.0e-05, rate_step: 0.004}
    - name: RR_calf_joint
      sign: -1
      position: [0.0, 0.0, -0.213]
      axis: [0.0, -1.0, 0.0]
      limits: [0.888, 2.818]
      link:
        mass: 0.195862
        com: [0.004298622570994, 0.000976675904463, -0.1461968941908]
        inertia: [0.001484483954878, 0.001497635448142, 3.6068269425e-05, -6.18826635e-07, -1.7720916802e-05,
          -3.566262379e-06]
      rotor:
        mass: 0.0
        inertia: [5.6e-05, 0.000112, 5.6e-05, 0.0, 0.0, 0.0]
        position: [0.0, 0.0, -0.213]
      actuator: {torque_limit: 35.55, gear_ratio: 9.495, friction: 0.3, speed_limit: 20.06, full_torque_share: 0.45,
        max_temperature: 90.0, angle_step: 2.0e-05, rate_step: 0.0027}
  HL:
    stand: [0.0, -0.8692, 1.7258]
    rest: [0.6, -1.3564, 2.7]
    foot:
      position: [0.0, 0.0, -0.213]
      radius: 0.02
    shapes: {thigh: 0.01225, shin: 0.008}
    joints:
    - name: RL_hip_joint
      position: [-0.1881, 0.04675, 0.0]
      axis: [1.0, 0.0, 0.0]
      limits: [-0.863, 0.863]
      link:
        mass: 0.68
        com: [0.004916598529412, -0.00762615, -8.865e-05]
        inertia: [0.000399379785729, 0.000733419392376, 0.000468422090576, 1.4590105669e-05, -1.246099119e-06,
          1.57532551e-06]
      rotor:
        mass: 0.0
        inertia: [0.000112, 5.6e-05, 5.6e-05, 0.0, 0.0, 0.0]
        position: [-0.1881, 0.04675, 0.0]
      actuator: {torque_limit: 23.7, gear_ratio: 6.33, friction: 0.2, speed_limit: 30.1, full_torque_share: 0.45,
        max_temperature: 90.0, angle_step: 3.0e-05, rate_step: 0.004}
    - name: RL_thigh_joint
      sign: -1
      position: [0.0, 0.08, 0.0]
      axis: [0.0, -1.0, 0.0]
      limits: [-4.501, 0.686]
      link:
        mass: 1.009
        com: [-0.00304721506442, -0.0193149950446, -0.03050041625372]
        inertia: [0.00459879646109, 0.0046892240623, 0.000817447856899, 6.1373912804e-05, -0.00022752911681,
          0.000610808286618]
      rotor:
        mass: 0.0
        inertia: [5.6e-05, 0.000112, 5.6e-05, 0.0, 0.0, 0.0]
        position: [0.0, 0.08, 0.0]
      actuator: {torque_limit: 23.7, gear_ratio: 6.33, friction: 0.2, speed_limit: 30.1, full_torque_share: 0.45,
        max_temperature: 90.0, angle_step: 3.0e-05, rate_step: 0.004}
    - name: RL_calf_joint
      sign: -1
      position: [0.0, 0.0, -0.213]
      axis: [0.0, -1.0, 0.0]
      limits: [0.888, 2.818]
      link:
        mass: 0.195862
        com: [0.004298622570994, 0.000976675904463, -0.1461968941908]
        inertia: [0.001484483954878, 0.001497635448142, 3.6068269425e-05, -6.18826635e-07, -1.7720916802e-05,
          -3.566262379e-06]
      rotor:
        mass: 0.0
        inertia: [5.6e-05, 0.000112, 5.6e-05, 0.0, 0.0, 0.0]
        position: [0.0, 0.0, -0.213]
      actuator: {torque_limit: 35.55, gear_ratio: 9.495, friction: 0.3, speed_limit: 20.06, full_torque_share: 0.45,
        max_temperature: 90.0, angle_step: 2.0e-05, rate_step: 0.0027}
sensors:
  imu_position: [-0.01592, -0.06659, -0.00617]
  foot_force: true
  motor_temperature: true
battery: {voltage: 24.7, capacity: 133.0}
