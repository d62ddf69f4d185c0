# Describes go1_policy.onnx, the Unitree Go1's walking policy in mujoco_playground/experimental/
# sim2sim/onnx of github.com/google-deepmind/mujoco_playground at d5e6b47 (Apache-2.0, DeepMind).
# The model itself is not included: set policy_model to your copy.
format: 1
rate: 50  # Hz

joints: [FR_hip_joint, FR_thigh_joint, FR_calf_joint, FL_hip_joint, FL_thigh_joint, FL_calf_joint,
         RR_hip_joint, RR_thigh_joint, RR_calf_joint, RL_hip_joint, RL_thigh_joint, RL_calf_joint]
default_pose: [0.1, 0.9, -1.8, -0.1, 0.9, -1.8, 0.1, 0.9, -1.8, -0.1, 0.9, -1.8]
kp: 35
kd: 0.5
action_scale: 0.5

observation:
  - linear_velocity
  - angular_velocity
  - gravity
  - joint_position
  - joint_velocity
  - last_action
  - command
