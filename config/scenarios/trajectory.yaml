# On the test stand, the legs paddle quickly. Compare the signal joint_error with feedforward off.
controller: trajectory
duration: 5
events:
  - {at: 0, set: {go_home: true}}
  - {at: 1, set: {trajectory_file: paddle}}
