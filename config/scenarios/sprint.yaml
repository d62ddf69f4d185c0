# The robot trots up to 2 m/s, and turns.
duration: 4
events:
  - {at: 0, set: {control_mode: 4, gait: trot}}
  - {at: 0.2, velocity: [2.0, 0, 0], ramp: 1.5}
  - {at: 2.5, velocity: [1.5, 0, 1.0], ramp: 0.5}
