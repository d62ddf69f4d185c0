# The MIT controller, badly set on purpose: a start for `cheetah-sim tune`.
gait_period: 0.55
swing_height: 0.015
foothold_velocity_gain: 0.25
mpc_force_weight: 20
