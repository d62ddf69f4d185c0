# Legs are FR, FL, HR, HL. In each cycle a foot lands at `touchdown` and stays for `duty`, both as
# fractions of the period. The period, in seconds, is for a robot that stands `stand_height` metres
# high; other robots scale it as a pendulum does.
format: 1
stand_height: 0.29
gaits:
  stand: {period: 0.26, duty: 1, touchdown: [0, 0, 0, 0]}
  walk: {period: 0.36, duty: 0.6, touchdown: [0, 0.5, 0.75, 0.25]}
  trot: {period: 0.26, duty: 0.5, touchdown: [0, 0.5, 0.5, 0]}
  flying_trot: {period: 0.26, duty: 0.4, touchdown: [0, 0.5, 0.5, 0]}
  pace: {period: 0.26, duty: 0.5, touchdown: [0.5, 0, 0.5, 0]}
  bound: {period: 0.26, duty: 0.4, touchdown: [0.5, 0.5, 0, 0]}
  pronk: {period: 0.26, duty: 0.4, touchdown: [0, 0, 0, 0]}
  gallop: {period: 0.26, duty: 0.4, touchdown: [0, 0.2, 0.7, 0.9]}
