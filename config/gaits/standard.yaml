# Legs are FR, FL, HR, HL. In each cycle a foot lands at `touchdown` and stays for `duty`, both as
# fractions of its period. Periods, in seconds, are for a robot that stands `stand_height` metres
# high; other robots scale them as a pendulum does. `period` and `duty` may differ by leg.
format: 1
stand_height: 0.29
gaits:
  stand: {period: 0.26, duty: 1}
  walk: {period: 0.3, duty: 0.5, touchdown: [0, 0.3, 0.5, 0.8]}
  trot: {period: 0.26, duty: 0.5, touchdown: [0, 0.5, 0.5, 0]}
  flying_trot: {period: 0.26, duty: 0.4, touchdown: [0, 0.5, 0.5, 0]}
  pace: {period: 0.26, duty: 0.5, touchdown: [0.5, 0, 0.5, 0]}
  bound: {period: 0.26, duty: 0.4, touchdown: [0.5, 0.5, 0, 0]}
  pronk: {period: 0.26, duty: 0.4}
  gallop: {period: 0.26, duty: 0.4, touchdown: [0, 0.2, 0.7, 0.9]}

  # The rest of Cheetah-Software's MPC gaits.
  second_walk: {period: 0.26, duty: 0.7, touchdown: [0, 0.5, 0.5, 0]}
  mixed_9_13: {period: [0.234, 0.338, 0.338, 0.234], duty: 0.4}
  mixed_8_16: {period: [0.208, 0.416, 0.416, 0.208], duty: 0.5}

  # Those of its GaitScheduler.
  stand_cycle: {period: 1, duty: 1}
  static_walk: {period: 1.25, duty: 0.8, touchdown: [0.75, 0, 0.25, 0.5]}
  amble: {period: 0.5, duty: 0.625, touchdown: [0, 0.5, 0.75, 0.25]}
  trot_walk: {period: 0.5, duty: 0.6, touchdown: [0, 0.5, 0.5, 0]}
  trot_run: {period: 0.4, duty: 0.4, touchdown: [0, 0.5, 0.5, 0]}
  rotary_gallop: {period: 0.4, duty: 0.2, touchdown: [0, 0.1429, 0.6429, 0.5]}
  traverse_gallop: {period: 0.5, duty: 0.2, touchdown: [0, 0.1429, 0.5, 0.6429]}
  three_foot: {period: 0.4, duty: [0, 0.666, 0.666, 0.666], touchdown: [0, 0.334, 0, 0.667]}
