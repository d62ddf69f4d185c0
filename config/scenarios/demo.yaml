# The robot stands up, trots, turns and stops.
duration: 14
start: {pose: lying}
events:
  - {at: 0, set: {control_mode: 4, gait: trot}}
  - {at: 2, velocity: [1.5, 0, 0], ramp: 1.5}
  - {at: 5.5, velocity: [1.0, 0, 1.05], ramp: 0.5}
  - {at: 8.5, velocity: [1.0, 0, 0], ramp: 0.5}
  - {at: 10.5, velocity: [0, 0, 0], ramp: 1}
  - {at: 12, set: {gait: stand}}
