# The Unitree A1, for simulation. Its links, limits and IMU are those of robots/a1_description/urdf/
# in github.com/unitreerobotics/unitree_ros at d6f13aa: BSD-3-Clause, (c) Unitree Robotics.
# Its gears, its rotors (0.006 kg·m² at the joint) and its battery are estimates.
# A rotor's mass is counted in the link that carries it.
# SI units. An inertia is about the centre of mass: xx, yy, zz, xy, xz, yz.
format: 1
name: a1
stand_height: 0.278
trunk:
  mass: 6.001
  com: [0.0, 0.004099316780537, -0.000499916680553]
  inertia: [0.01595331705716, 0.03789990024996, 0.0457542168072, -3.66e-05, -6.11e-05, -2.7497950342e-05]
  size: [0.267, 0.194, 0.114]
legs:
  FR:
    stand: [0.0, -0.9079, 1.7383]
    rest: [-0.6, -1.362, 2.6465]
    foot:
      position: [0.0, 0.0, -0.2]
      radius: 0.02
    shapes: {thigh: 0.01225, shin: 0.008}
    joints:
    - name: FR_hip_joint
      position: [0.1805, -0.047, 0.0]
      axis: [1.0, 0.0, 0.0]
      limits: [-0.802851455917, 0.802851455917]
      link:
        mass: 0.696
        com: [-0.003311, -0.000635, 3.1e-05]
        inertia: [0.000469246, 0.00080749, 0.000552929, 9.409e-06, -3.42e-07, 4.66e-07]
      rotor:
        mass: 0.0
        inertia: [7.25e-05, 3.625e-05, 3.625e-05, 0.0, 0.0, 0.0]
        position: [0.1805, -0.047, 0.0]
      actuator: {torque_limit: 33.5, gear_ratio: 9.1, damping: 0.01, friction: 0.2, speed_limit: 21.0,
        max_temperature: 90.0, angle_step: 2.1e-05, rate_step: 0.0028}
    - name: FR_thigh_joint
      sign: -1
      position: [0.0, -0.0838, 0.0]
      axis: [0.0, -1.0, 0.0]
      limits: [-4.18879020479, 1.0471975512]
      link:
        mass: 1.013
        com: [-0.003237, 0.022327, -0.027326]
        inertia: [0.005529065, 0.005139339, 0.001367788, -4.825e-06, 0.000343869, -2.2448e-05]
      rotor:
        mass: 0.0
        inertia: [3.625e-05, 7.25e-05, 3.625e-05, 0.0, 0.0, 0.0]
        position: [0.0, -0.0838, 0.0]
      actuator: {torque_limit: 33.5, gear_ratio: 9.1, damping: 0.01, friction: 0.2, speed_limit: 21.0,
        max_temperature: 90.0, angle_step: 2.1e-05, rate_step: 0.0028}
    - name: FR_calf_joint
      sign: -1
      position: [0.0, 0.0, -0.2]
      axis: [0.0, -1.0, 0.0]
      limits: [0.916297857297, 2.69653369433]
      link:
        mass: 0.226
        com: [0.004726592920354, 0.0, -0.1319752566372]
        inertia: [0.003385566451939, 0.003403441389466, 4.3850937527e-05, 0.0, -0.000167427353412, 0.0]
      rotor:
        mass: 0.0
        inertia: [3.625e-05, 7.25e-05, 3.625e-05, 0.0, 0.0, 0.0]
        position: [0.0, 0.0, -0.2]
      actuator: {torque_limit: 33.5, gear_ratio: 9.1, damping: 0.01, friction: 0.2, speed_limit: 21.0,
        max_temperature: 90.0, angle_step: 2.1e-05, rate_step: 0.0028}
  FL:
    stand: [0.0, -0.9079, 1.7383]
    rest: [0.6, -1.362, 2.6465]
    foot:
      position: [0.0, 0.0, -0.2]
      radius: 0.02
    shapes: {thigh: 0.01225, shin: 0.008}
    joints:
    - name: FL_hip_joint
      position: [0.1805, 0.047, 0.0]
      axis: [1.0, 0.0, 0.0]
      limits: [-0.802851455917, 0.802851455917]
      link:
        mass: 0.696
        com: [-0.003311, 0.000635, 3.1e-05]
        inertia: [0.000469246, 0.00080749, 0.000552929, -9.409e-06, -3.42e-07, -4.66e-07]
      rotor:
        mass: 0.0
        inertia: [7.25e-05, 3.625e-05, 3.625e-05, 0.0, 0.0, 0.0]
        position: [0.1805, 0.047, 0.0]
      actuator: {torque_limit: 33.5, gear_ratio: 9.1, damping: 0.01, friction: 0.2, speed_limit: 21.0,
        max_temperature: 90.0, angle_step: 2.1e-05, rate_step: 0.0028}
    - name: FL_thigh_joint
      sign: -1
      position: [0.0, 0.0838, 0.0]
      axis: [0.0, -1.0, 0.0]
      limits: [-4.18879020479, 1.0471975512]
      link:
        mass: 1.013
        com: [-0.003237, -0.022327, -0.027326]
        inertia: [0.005529065, 0.005139339, 0.001367788, 4.825e-06, 0.000343869, 2.2448e-05]
      rotor:
        mass: 0.0
        inertia: [3.625e-05, 7.25e-05, 3.625e-05, 0.0, 0.0, 0.0]
        position: [0.0, 0.0838, 0.0]
      actuator: {torque_limit: 33.5, gear_ratio: 9.1, damping: 0.01, friction: 0.2, speed_limit: 21.0,
        max_temperature: 90.0, angle_step: 2.1e-05, rate_step: 0.0028}
    - name: FL_calf_joint
      sign: -1
      position: [0.0, 0.0, -0.2]
      axis: [0.0, -1.0, 0.0]
      limits: [0.916297857297, 2.69653369433]
      link:
        mass: 0.226
        com: [0.004726592920354, 0.0, -0.1319752566372]
        inertia: [0.003385566451939, 0.003403441389466, 4.3850937527e-05, 0.0, -0.000167427353412, 0.0]
      rotor:
        mass: 0.0
        inertia: [3.625e-05, 7.25e-05, 3.625e-05, 0.0, 0.0, 0.0]
        position: [0.0, 0.0, -0.2]
      actuator: {torque_limit: 33.5, gear_ratio: 9.1, damping: 0.01, friction: 0.2, speed_limit: 21.0,
        max_temperature: 90.0, angle_step: 2.1e-05, rate_step: 0.0028}
  HR:
    stand: [0.0, -0.9079, 1.7383]
    rest: [-0.6, -1.362, 2.6465]
    foot:
      position: [0.0, 0.0, -0.2]
      radius: 0.02
    shapes: {thigh: 0.01225, shin: 0.008}
    joints:
    - name: RR_hip_joint
      position: [-0.1805, -0.047, 0.0]
      axis: [1.0, 0.0, 0.0]
      limits: [-0.802851455917, 0.802851455917]
      link:
        mass: 0.696
        com: [0.003311, -0.000635, 3.1e-05]
        inertia: [0.000469246, 0.00080749, 0.000552929, -9.409e-06, 3.42e-07, 4.66e-07]
      rotor:
        mass: 0.0
        inertia: [7.25e-05, 3.625e-05, 3.625e-05, 0.0, 0.0, 0.0]
        position: [-0.1805, -0.047, 0.0]
      actuator: {torque_limit: 33.5, gear_ratio: 9.1, damping: 0.01, friction: 0.2, speed_limit: 21.0,
        max_temperature: 90.0, angle_step: 2.1e-05, rate_step: 0.0028}
    - name: RR_thigh_joint
      sign: -1
      position: [0.0, -0.0838, 0.0]
      axis: [0.0, -1.0, 0.0]
      limits: [-4.18879020479, 1.0471975512]
      link:
        mass: 1.013
        com: [-0.003237, 0.022327, -0.027326]
        inertia: [0.005529065, 0.005139339, 0.001367788, -4.825e-06, 0.000343869, -2.2448e-05]
      rotor:
        mass: 0.0
        inertia: [3.625e-05, 7.25e-05, 3.625e-05, 0.0, 0.0, 0.0]
        position: [0.0, -0.0838, 0.0]
      actuator: {torque_limit: 33.5, gear_ratio: 9.1, damping: 0.01, friction: 0.2, speed_limit: 21.0,
        max_temperature: 90.0, angle_step: 2.1e-05, rate_step: 0.0028}
    - name: RR_calf_joint
      sign: -1
      position: [0.0, 0.0, -0.2]
      axis: [0.0, -1.0, 0.0]
      limits: [0.916297857297, 2.69653369433]
      link:
        mass: 0.226
        com: [0.004726592920354, 0.0, -0.1319752566372]
        inertia: [0.003385566451939, 0.003403441389466, 4.3850937527e-05, 0.0, -0.000167427353412, 0.0]
      rotor:
        mass: 0.0
        inertia: [3.625e-05, 7.25e-05, 3.625e-05, 0.0, 0.0, 0.0]
        position: [0.0, 0.0, -0.2]
      actuator: {torque_limit: 33.5, gear_ratio: 9.1, damping: 0.01, friction: 0.2, speed_limit: 21.0,
        max_temperature: 90.0, angle_step: 2.1e-05, rate_step: 0.0028}
  HL:
    stand: [0.0, -0.9079, 1.7383]
    rest: [0.6, -1.362, 2.6465]
    foot:
      position: [0.0, 0.0, -0.2]
      radius: 0.02
    shapes: {thigh: 0.01225, shin: 0.008}
    joints:
    - name: RL_hip_joint
      position: [-0.1805, 0.047, 0.0]
      axis: [1.0, 0.0, 0.0]
      limits: [-0.802851455917, 0.802851455917]
      link:
        mass: 0.696
        com: [0.003311, 0.000635, 3.1e-05]
        inertia: [0.000469246, 0.00080749, 0.000552929, 9.409e-06, 3.42e-07, -4.66e-07]
      rotor:
        mass: 0.0
        inertia: [7.25e-05, 3.625e-05, 3.625e-05, 0.0, 0.0, 0.0]
        position: [-0.1805, 0.047, 0.0]
      actuator: {torque_limit: 33.5, gear_ratio: 9.1, damping: 0.01, friction: 0.2, speed_limit: 21.0,
        max_temperature: 90.0, angle_step: 2.1e-05, rate_step: 0.0028}
    - name: RL_thigh_joint
      sign: -1
      position: [0.0, 0.0838, 0.0]
      axis: [0.0, -1.0, 0.0]
      limits: [-4.18879020479, 1.0471975512]
      link:
        mass: 1.013
        com: [-0.003237, -0.022327, -0.027326]
        inertia: [0.005529065, 0.005139339, 0.001367788, 4.825e-06, 0.000343869, 2.2448e-05]
      rotor:
        mass: 0.0
        inertia: [3.625e-05, 7.25e-05, 3.625e-05, 0.0, 0.0, 0.0]
        position: [0.0, 0.0838, 0.0]
      actuator: {torque_limit: 33.5, gear_ratio: 9.1, damping: 0.01, friction: 0.2, speed_limit: 21.0,
        max_temperature: 90.0, angle_step: 2.1e-05, rate_step: 0.0028}
    - name: RL_calf_joint
      sign: -1
      position: [0.0, 0.0, -0.2]
      axis: [0.0, -1.0, 0.0]
      limits: [0.916297857297, 2.69653369433]
      link:
        mass: 0.226
        com: [0.004726592920354, 0.0, -0.1319752566372]
        inertia: [0.003385566451939, 0.003403441389466, 4.3850937527e-05, 0.0, -0.000167427353412, 0.0]
      rotor:
        mass: 0.0
        inertia: [3.625e-05, 7.25e-05, 3.625e-05, 0.0, 0.0, 0.0]
        position: [0.0, 0.0, -0.2]
      actuator: {torque_limit: 33.5, gear_ratio: 9.1, damping: 0.01, friction: 0.2, speed_limit: 21.0,
        max_temperature: 90.0, angle_step: 2.1e-05, rate_step: 0.0028}
sensors: {foot_force: true, motor_temperature: true}
battery: {voltage: 24.0, capacity: 91.0}
