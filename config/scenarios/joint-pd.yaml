# JointPD: the robot sinks into a crouch, bows, and stands, by joint angles alone.
duration: 7
events:
  - {at: 0.5, set: {control_mode: 51}}
  - at: 2.5
    set: {joint_pd_target: [0, -1.1, 2.2, 0, -1.1, 2.2, 0, -0.8, 1.4, 0, -0.8, 1.4]}
  - at: 4.5
    set: {joint_pd_target: [0, -0.8, 1.6, 0, -0.8, 1.6, 0, -0.8, 1.6, 0, -0.8, 1.6]}
