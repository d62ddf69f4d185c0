# The Mini Cheetah as it is built: two SPIne boards, each with two legs.
format: 1
robot: mini-cheetah
buses:
  front: {driver: spine, port: /dev/spidev2.0}
  hind: {driver: spine, port: /dev/spidev2.1}
# The knee's belt makes it 1 / 0.6429² times as stiff as its motor. A gain_scale of 0.6429² undoes
# that. Cheetah-Software's gains were tuned with a gain_scale of 1.
joints:
  FR_abad: {bus: front, id: 1, sign: -1}
  FR_hip: {bus: front, id: 2, sign: -1, offset: 1.5707963267948966}
  FR_knee: {bus: front, id: 3, sign: -1, offset: 4.35, belt: 0.6429, gain_scale: 0.4133}
  FL_abad: {bus: front, id: 4, sign: -1}
  FL_hip: {bus: front, id: 5, sign: 1, offset: -1.5707963267948966}
  FL_knee: {bus: front, id: 6, sign: 1, offset: -4.35, belt: 0.6429, gain_scale: 0.4133}
  HR_abad: {bus: hind, id: 1, sign: 1}
  HR_hip: {bus: hind, id: 2, sign: -1, offset: -1.5707963267948966}
  HR_knee: {bus: hind, id: 3, sign: -1, offset: -4.35, belt: 0.6429, gain_scale: 0.4133}
  HL_abad: {bus: hind, id: 4, sign: 1}
  HL_hip: {bus: hind, id: 5, sign: 1, offset: 1.5707963267948966}
  HL_knee: {bus: hind, id: 6, sign: 1, offset: 4.35, belt: 0.6429, gain_scale: 0.4133}
imu:
  driver: microstrain
  port: /dev/ttyACM0
  mounting: [0, -1.5707963267948966, 3.141592653589793]
radio: {driver: sbus, port: /dev/ttyS4}
