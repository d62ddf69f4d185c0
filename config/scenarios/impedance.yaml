# Impedance: the robot stands on springs, and is pushed down on stiff ones and then on soft ones.
duration: 8
events:
  - {at: 0, set: {control_mode: 52}}
  - {at: 2, kick: [0, 0, -2]}
  - {at: 3.5, set: {impedance_kp: [1500, 1500, 800], impedance_kd: [13, 13, 5]}}
  - {at: 4, kick: [0, 0, -2]}
