# The weights of the reward of Cheetah/Velocity-v0. A step's reward is the sum of weight × term,
# times the step's length in seconds. h is the robot's stand_height, T = √(h / g) and V = √(g h).
velocity: 1.5  # exp(−(error in vx and vy ÷ 0.3 V)²)
yaw_rate: 0.75  # exp(−(error × T ÷ 0.09)²)
vertical_speed: -4  # (vz ÷ V)²
rocking: -1.5  # (the rates of roll and pitch × T)²
tilt: -2  # the square of the sine of the trunk's angle from the vertical
height: -2  # (the trunk's height above the two lowest feet ÷ h − 1)²
pose: -0.1  # (q − the default pose)², summed over the joints
torque: -0.1  # (torque ÷ the joint's limit)², likewise
action_rate: -0.1  # (action − the one before)², likewise
air_time: 1  # once at each landing, unless told to stand: the swing's time (up to 2.5 T) − 1.2 T
slip: -0.3  # (the level speed of a foot that touches ÷ V)², summed over the feet
collision: -1  # 1 while a thigh or a shin touches the terrain, or the robot touches itself
fall: -1  # once, at the fall
