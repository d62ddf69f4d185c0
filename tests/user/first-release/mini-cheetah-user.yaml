__collection-name__: user-parameters

backflip_plan         : null
balance_bandwidth     : 11.6
balance_controller    : "wbc"
balance_pace          : 8.1
body_height           : 0.29
body_pitch            : 0.0
body_roll             : 0.0
body_yaw              : 0.0
cmpc_gait             : null
cmpc_use_sparse       : 0
crouch_time           : 0.6
foothold_lean         : 0.5
foothold_velocity_gain: 0.034
friction              : 0.47
friction_recovery     : 0.3
gait                  : "trot"
gait_file             : null
gait_period           : null
ground_filter_time    : 0.1
high_step_height      : 0.17
impedance_kd          : [13.0, 13.0, 13.0]
impedance_kp          : [1500.0, 1500.0, 1500.0]
impedance_support     : 1.0
impedance_target      : null
joint_pd_kd           : [1.0, 1.0, 1.6]
joint_pd_kp           : [51.0, 51.0, 78.0]
joint_pd_target       : [-0.0, -1.1, 2.7, 0.0, -1.1, 2.7, -0.0, -1.1, 2.7, 0.0, -1.1, 2.7]
jump_plan             : null
kd_body               : [10.0, 10.0, 10.0]
kd_foot               : [50.0, 50.0, 50.0]
kd_joint              : [0.4, 0.2, 0.2]
kd_ori                : [10.0, 10.0, 10.0]
knee_guard            : 0.3
kp_body               : [100.0, 100.0, 100.0]
kp_foot               : [1500.0, 1500.0, 1500.0]
kp_joint              : [3.0, 3.0, 3.0]
kp_ori                : [100.0, 100.0, 100.0]
leg_swing_kd          : [10.0, 10.0, 10.0]
leg_swing_kp          : [690.0, 690.0, 450.0]
mass_filter_time      : 0.34
max_acceleration      : 2.0
max_extension         : 0.95
max_force             : 192.0
max_height_rate       : 0.3
max_stance_sweep      : 0.38
max_step              : 0.24
max_turn_acceleration : 3.5
max_yaw_acceleration  : 8.0
mpc_angle_weights     : [2.0, 2.0, 10.0]
mpc_force_weight      : 0.3
mpc_horizon           : 10
mpc_omega_weights     : [0.01, 0.01, 0.3]
mpc_position_weights  : [6.0, 6.0, 50.0]
mpc_step              : 0.026
mpc_velocity_weights  : [0.3, 0.3, 0.1]
plan_kd               : 1.3
plan_kp               : 61.0
position_leash        : 0.1
recovery_attempts     : 8
recovery_search       : 0
recovery_speed        : 5.2
servo_move_time       : 1.5
sliding_speed         : 0.25
stance_damping        : 7.3
stand_up_kd           : 13.0
stand_up_kp           : 1500.0
stand_up_time         : 1.0
stumble_force         : 10.0
swing_height          : 0.06
touchdown_depth       : 0.003
use_wbc               : 1
velocity_leash        : 0.6
vision_crouch         : 0.03
vision_edge_height    : 0.03
vision_edge_margin    : 0.06
vision_gait           : "trot_walk"
vision_gait_period    : 0.4
vision_map_timeout    : 0.5
vision_max_gap        : 0.2
vision_max_rise       : 0.22
vision_max_speed      : 0.8
vision_obstacle_margin: 0.15
vision_rough_speed    : 0.34
vision_search_radius  : 0.15
wbc_angle_share       : 0.25
wbc_height_share      : 0.5
wbc_level_share       : 0.1
wbc_trunk_weight      : 0.1
world_frame_command   : 0
yaw_leash             : 0.3
