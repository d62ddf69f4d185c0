# The robot trots, and is kicked from one side and then from the other.
duration: 4
events:
  - {at: 0, set: {control_mode: 4, gait: trot}}
  - {at: 0.2, velocity: [0.5, 0, 0], ramp: 0.5}
  - {at: 1.2, kick: [0, 0.8, 0]}
  - {at: 2.7, kick: [0, -0.8, 0]}
