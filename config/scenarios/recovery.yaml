# RecoveryStand: the robot gets off its back and trots. Knocked over, it gets up and trots on.
duration: 14
start: {pose: back}
events:
  - {at: 0, set: {control_mode: 6}}
  - {at: 2.5, set: {control_mode: 4, gait: trot}, velocity: [0.8, 0, 0], ramp: 1}
  - {at: 5, set: {control_mode: 0}, kick: [0, 4, 2]}
  - {at: 6, set: {control_mode: 4}}
