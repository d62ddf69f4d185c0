# Get up and trot, with only what a radio can ask for, so that `cheetah-sim emulate` can play it.
duration: 10
start: {pose: lying}
events:
  - {at: 0, set: {control_mode: 6}}
  - {at: 3, set: {control_mode: 4, gait: trot}}
  - {at: 4, velocity: [1.0, 0, 0], ramp: 1}
