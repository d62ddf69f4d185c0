# Made by `cheetah-sim train --robot go2`, with its defaults. It has not run on a physical robot.
format: 1
model: go2.onnx
rate: 50.0
joints: [FR_hip_joint, FR_thigh_joint, FR_calf_joint, FL_hip_joint, FL_thigh_joint,
  FL_calf_joint, RR_hip_joint, RR_thigh_joint, RR_calf_joint, RL_hip_joint, RL_thigh_joint,
  RL_calf_joint]
default_pose: [0.0, 0.855, -1.71, 0.0, 0.855, -1.71, 0.0, 0.855, -1.71, 0.0, 0.855,
  -1.71]
kp: [34.0, 34.0, 34.0, 34.0, 34.0, 34.0, 34.0, 34.0, 34.0, 34.0, 34.0, 34.0]
kd: [0.83, 0.83, 0.83, 0.83, 0.83, 0.83, 0.83, 0.83, 0.83, 0.83, 0.83, 0.83]
action_scale: [0.5, 0.8, 1.0, 0.5, 0.8, 1.0, 0.5, 0.8, 1.0, 0.5, 0.8, 1.0]
action_offset: [0.111, 0.854, -1.525, -0.111, 0.854, -1.525, 0.111, 0.854, -1.525,
  -0.111, 0.854, -1.525]
action_limit: 1.0
observation:
- term: angular_velocity
  scale: [1.1]
- term: gravity
  scale: [8.0, 8.0, 0.5]
- term: command
  scale: [1.3, 2.5, 1.3]
- term: joint_position
  scale: [4.0]
- term: joint_velocity
  scale: [0.18]
- term: last_action
  scale: [2.0]
- term: clock
  scale: [2.0]
  when: moving
observation_limit: 100.0
command_limits: [1.5, 0.8, 1.5]
clock_period: 0.44
