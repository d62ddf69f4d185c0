# A backflip, and a trot away from it.
duration: 7
events:
  - {at: 0, set: {control_mode: 1}}
  - {at: 0.5, set: {control_mode: 9}}
  - {at: 3.5, set: {control_mode: 4, gait: trot}}
  - {at: 3.5, velocity: [1.0, 0, 0], ramp: 1}
