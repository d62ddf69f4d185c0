# The MIT Mini Cheetah. Its figures are those of MIT's Cheetah-Software, and of B. Katz's thesis
# (MIT, 2018) for heat and the battery. Its shapes fit inside its CAD model.
# SI units. An inertia is about the centre of mass: xx, yy, zz, xy, xz, yz.
format: 1
name: mini-cheetah
stand_height: 0.29

parameters:
  recovery_search: false  # its ab/ad has the range for the quick roll

sensors: {imu_position: [0.05, 0, 0.02]}  # a guess
battery: {voltage: 24, resistance: 0.07, capacity: 108}

trunk:
  size: [0.38, 0.098, 0.1]
  shapes: [{size: [0.272, 0.13, 0.094]}, {size: [0.272, 0.186, 0.036]}]
  mass: 3.3
  inertia: [0.011253, 0.036203, 0.042673, 0, 0, 0]

legs:  # the right legs mirror these
  FL: &front
    stand: [0, -0.8, 1.6]
    rest: [0.6, -1.1, 2.7]
    foot: {position: [0, 0.004, -0.195], radius: 0}
    shapes: {thigh: 0.011, shin: 0.005, foot: 0.012}
    joints:
      - &abad
        position: [0.19, 0.049, 0]
        axis: [1, 0, 0]
        limits: [-1.5, 1.5]
        link:
          mass: 0.54
          com: [0, 0.036, 0]
          inertia: [0.000381, 0.00056, 0.000444, 5.8e-05, 4.5e-07, 9.5e-07]
        rotor: &abad_rotor
          position: [0.125, 0.049, 0]
          mass: 0.055
          inertia: [6.3e-05, 3.3e-05, 3.3e-05, 0, 0, 0]
        actuator: &actuator
          torque_limit: 17
          continuous_torque: 6.9
          gear_ratio: 6
          damping: 0.01
          friction: 0.2
          motor: {torque_constant: 0.05, resistance: 0.173, voltage: 24, peak_torque: 3}
      - &hip
        position: [0, 0.062, 0]
        axis: [0, -1, 0]
        limits: [-5, 5]
        link:
          mass: 0.634
          com: [0, -0.016, -0.02]
          inertia: [0.001983, 0.002103, 0.000408, 0.000245, -1.3e-05, -1.5e-06]
        rotor:
          position: [0, 0.04, 0]
          mass: 0.055
          inertia: [3.3e-05, 6.3e-05, 3.3e-05, 0, 0, 0]
        actuator: *actuator
      - &knee
        position: [0, 0, -0.209]
        axis: [0, -1, 0]
        limits: [-2.85, 2.85]
        link:
          mass: 0.064
          com: [0, 0, -0.061]
          inertia: [0.000245, 0.000248, 6e-06, 0, 0, 0]
        rotor:
          position: [0, 0, 0]
          mass: 0.055
          inertia: [3.3e-05, 6.3e-05, 3.3e-05, 0, 0, 0]
        actuator:
          <<: *actuator
          torque_limit: 26
          continuous_torque: 10.7
          gear_ratio: 9.33
          angle_step: 0.000245
          rate_step: 0.041
  HL:
    <<: *front
    joints:
      - <<: *abad
        position: [-0.19, 0.049, 0]
        rotor: {<<: *abad_rotor, position: [-0.125, 0.049, 0]}
      - *hip
      - *knee
