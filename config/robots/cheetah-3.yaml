# The MIT Cheetah 3. Its figures are those of MIT's Cheetah-Software.
# SI units. An inertia is about the centre of mass: xx, yy, zz, xy, xz, yz.
format: 1
name: cheetah-3
stand_height: 0.45

trunk:
  size: [0.6, 0.256, 0.2]
  mass: 26.6
  inertia: [0.2339381333333, 0.8866666666667, 0.9432714666667, 0, 0, 0]

legs:  # the right legs mirror these
  FL: &front
    stand: [0, -0.86, 1.71]
    rest: [0.5, -1.3, 2.75]
    foot: {position: [0, 0, -0.345], radius: 0}
    joints:
      - &abad
        position: [0.3, 0.128, 0]
        axis: [1, 0, 0]
        limits: [-1.5, 1.5]
        link:
          mass: 1.645278752938
          com: [0, 0.06386120231415, -0.004405403647012]
          inertia: [0.0001299669987147, 0.0002395719898688, 0.0001109188385406,
                    0, 0, -8.353635873104e-06]
        rotor: &abad_rotor
          position: [0, -0.128, 0]
          mass: 0.4999939189071
          com: [0, 0.003953587483734, -0.0007362969704612]
          inertia: [0.0009827475988814, 0.0004953206534022, 0.000487804757585,
                    0, 0, -1.420156912014e-06]
        actuator: &actuator
          torque_limit: 208.5
          gear_ratio: 7.66666666667
          damping: 0.1
          friction: 1
          motor: {torque_constant: 0.266, resistance: 0.45, voltage: 65, peak_torque: 27.2}
      - &hip
        position: [0, 0.045, 0]
        axis: [0, -1, 0]
        limits: [-5, 5]
        link:
          mass: 1.071200401413
          com: [0.0007061269237471, 0.02969124439128, -0.09778719343951]
          inertia: [0.009022247096182, 0.008324802687787, 0.002170576408911,
                    -0.0003891947862802, -0.00129124068656, -0.003239614984689]
        rotor:
          position: [0, 0.045, 0]
          mass: 0.5405045213158
          com: [0.005854803119111, 0.01253791658894, 0.001324426817802]
          inertia: [0.0003493190936626, 0.0009958973512248, 0.0008091828401042,
                    0.0001703765607384, 0.0002195959065733, 3.994659161847e-05]
        actuator: *actuator
      - &knee
        position: [0, 0, -0.342]
        axis: [0, -1, 0]
        limits: [-2.85, 2.85]
        link:
          mass: 0.9019384095786
          com: [-0.02456851364038, -0.004017271382319, -0.04891614351617]
          inertia: [0.02052284305221, 0.02443995356994, 0.005007768855963,
                    0.001363647029531, 0.003278663874335, 0.0005010430183272]
        rotor:
          position: [0, 0, 0]
          mass: 0.5398676189202
          com: [0.0004763310083499, 0.01398491400556, 0.002085621342455]
          inertia: [0.0005955923022251, 0.0008668500878836, 0.0003064989406151,
                    2.684197969841e-05, 0.0002300759697055, 5.56157015994e-05]
        actuator: {<<: *actuator, torque_limit: 208.5, gear_ratio: 8.846}
  HL:
    <<: *front
    joints:
      - <<: *abad
        position: [-0.3, 0.128, 0]
        rotor: {<<: *abad_rotor, position: [0, -0.128, 0]}
      - *hip
      - *knee

parameters:
  controller_dt: 0.001
