# The Mini Cheetah without SPIne boards: a CAN bus for each leg.
format: 1
robot: mini-cheetah
buses:
  FR: {driver: can, port: can0}
  FL: {driver: can, port: can1}
  HR: {driver: can, port: can2}
  HL: {driver: can, port: can3}
# The knee's belt makes it 1 / 0.6429² times as stiff as its motor. A gain_scale of 0.6429² undoes
# that. Cheetah-Software's gains were tuned with a gain_scale of 1.
joints:
  FR_abad: {bus: FR, id: 1, sign: -1, motor: mini-cheetah}
  FR_hip: {bus: FR, id: 2, sign: -1, offset: 1.5707963267948966, motor: mini-cheetah}
  FR_knee: {bus: FR, id: 3, sign: -1, offset: 4.35, belt: 0.6429, gain_scale: 0.4133, motor: mini-cheetah}
  FL_abad: {bus: FL, id: 1, sign: -1, motor: mini-cheetah}
  FL_hip: {bus: FL, id: 2, sign: 1, offset: -1.5707963267948966, motor: mini-cheetah}
  FL_knee: {bus: FL, id: 3, sign: 1, offset: -4.35, belt: 0.6429, gain_scale: 0.4133, motor: mini-cheetah}
  HR_abad: {bus: HR, id: 1, sign: 1, motor: mini-cheetah}
  HR_hip: {bus: HR, id: 2, sign: -1, offset: -1.5707963267948966, motor: mini-cheetah}
  HR_knee: {bus: HR, id: 3, sign: -1, offset: -4.35, belt: 0.6429, gain_scale: 0.4133, motor: mini-cheetah}
  HL_abad: {bus: HL, id: 1, sign: 1, motor: mini-cheetah}
  HL_hip: {bus: HL, id: 2, sign: 1, offset: 1.5707963267948966, motor: mini-cheetah}
  HL_knee: {bus: HL, id: 3, sign: 1, offset: 4.35, belt: 0.6429, gain_scale: 0.4133, motor: mini-cheetah}
imu:
  driver: microstrain
  port: /dev/ttyACM0
  mounting: [0, -1.5707963267948966, 3.141592653589793]
radio: {driver: sbus, port: /dev/ttyS4}
