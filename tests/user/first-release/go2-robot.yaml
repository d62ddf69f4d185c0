__collection-name__: robot-parameters

bias_learning_rate         : 0.5
cheater_mode               : 0
contact_filter_time        : 0.009
contact_force              : 16.0
controller_dt              : 0.002
estop_damping              : 0.1
foot_height_sensor_noise   : 0.001
foot_process_noise_position: 0.002
foot_sensor_noise_position : 0.001
foot_sensor_noise_velocity : 0.1
imu_process_noise_position : 0.02
imu_process_noise_velocity : 0.02
mid_jpos                   : null
sensor_timeout             : 0.012
slip_speed                 : 0.3
swing_noise_factor         : 10000.0
target_jpos                : [-0.6, -1.3363, 2.6727, 0.6, -1.3363, 2.6727, -0.6, -1.3363, 2.6727, 0.6, -1.3363, 2.6727]
