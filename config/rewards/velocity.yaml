# The weights of the reward of Cheetah/Velocity-v0. A step's reward is the sum of weight × term,
# times the step's length in seconds. h is the robot's stand_height, T = √(h / g) and V = √(g h).
alive: 6  # 1 until it falls, so that falling is never the cheapest way out
velocity: 2  # exp(−|error in vx and vy| ÷ 0.25 V)
speed_error: -7  # that error ÷ V, which also guides a robot that is far from its command
yaw_rate: 1.5  # exp(−|error| × T ÷ 0.1)
yaw_rate_error: -6  # |error| × T
vertical_speed: -8  # (vz ÷ V)²
rocking: -4  # (the rates of roll and pitch × T)²
tilt: -15  # the square of the sine of the trunk's angle from the vertical
height: -15  # (the trunk's height above the two lowest feet ÷ h − 1)²
pose: -0.2  # (q − the default pose)², summed over the joints
torque: -0.1  # (torque ÷ the joint's limit)², likewise
action_rate: -0.15  # (action − the one before)², likewise
# The next two ask for a trot in time with the policy's clock, and for standing at a command of
# zero. A policy without a clock_period gets nothing from them: give air_time a weight instead.
gait: -1.5  # the share of the feet that touch in their swing, or do not in their stance
foot_lift: -1.5  # (a foot's height − that of an arch of 0.28 h)² ÷ (0.28 h)², summed over the feet
air_time: 0  # once at each landing, unless told to stand: the swing's time (up to 2.5 T) − 1.2 T
slip: -0.5  # (the level speed of a foot that touches ÷ V)², summed over the feet
collision: -1  # 1 while a thigh or a shin touches the terrain, or the robot touches itself
fall: -1  # once, at the fall
