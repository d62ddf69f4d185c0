# StandUp: the robot rises from its belly, crouches, and rises again.
duration: 6
start: {pose: lying}
events:
  - {at: 0, set: {control_mode: 1}}
  - {at: 2.5, set: {body_height: 0.2}}
  - {at: 4, set: {body_height: 0.29}}
