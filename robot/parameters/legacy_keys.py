"""The keys of Cheetah-Software's parameter files, and what became of those that we lack."""

# The keys that act in the original, by the __collection-name__ of their file.
LIVE = {
    "simulator-parameters": """
        dynamics_dt simulation_speed use_spring_damper floor_kp floor_kd
        vectornav_imu_accelerometer_noise vectornav_imu_gyro_noise vectornav_imu_quat_noise
        go_home home_pos home_rpy home_kp_lin home_kd_lin home_kp_ang home_kd_ang
    """,
    "robot-parameters": """
        controller_dt cheater_mode imu_process_noise_position imu_process_noise_velocity
        foot_process_noise_position foot_sensor_noise_position foot_sensor_noise_velocity
        foot_height_sensor_noise
    """,
    "user-parameters": """
        Kp_body Kd_body Kp_ori Kd_ori Kp_foot Kd_foot Kp_joint Kd_joint
        cmpc_gait cmpc_use_sparse use_wbc kp kd tau_ff zero calibrate num_moving_legs
    """,
}

# The original never reads these, or reads them to no effect on the motion.
DEAD = """
    simulation_paused myValue testValue stand_kp_cartesian stand_kd_cartesian
    kpCOM kdCOM kpBase kdBase
    Swing_Kp_cartesian Swing_Kd_cartesian Swing_Kp_joint Swing_Kd_joint Swing_step_offset
    Swing_traj_height Swing_use_tau_ff
    RPC_Q_p RPC_Q_theta RPC_Q_dp RPC_Q_dtheta RPC_R_r RPC_R_f RPC_H_r_trans RPC_H_r_rot
    RPC_H_theta0 RPC_H_phi0 RPC_mass RPC_inertia RPC_gravity RPC_mu RPC_filter
    RPC_use_pred_comp RPC_use_async_filt RPC_visualize_pred RPC_use_separate
    des_p des_theta des_dp des_dtheta des_theta_max des_dp_max des_dtheta_max
    Q_pos Q_vel Q_ori Q_ang R_control R_prev two_leg_orient stance_legs
    gait_type gait_period_time gait_switching_phase gait_override
    gait_max_leg_angle gait_max_stance_time gait_min_stance_time
"""

# These act in the original and not here, by the reason.
REPLACED = {
    "controller_dt is the one tick period": "high_level_dt",
    "the boards act on every physics step": "low_level_dt",
    "only --lcm opens LCM": "sim_state_lcm sim_lcm_ttl",
    "the gamepad has its own dead band": "game_controller_deadband",
    "no radio is needed": "use_rc",
    "there is no JCQP solver": """
        use_jcqp jcqp_alpha jcqp_max_iter jcqp_rho jcqp_sigma jcqp_terminate
    """,
    "the MPC has no drag term": "cmpc_x_drag",
    "the foothold rule differs": "cmpc_bonus_swing",
}

ALL_KEYS = " ".join([*LIVE.values(), DEAD, *REPLACED.values()]).split()
