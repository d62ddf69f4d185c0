# Cheetah 3: a TI board for each leg, on one EtherCAT chain.
format: 1
robot: cheetah-3
buses:
  legs: {driver: ethercat, port: enp2s0}
joints:
  FR_abad: {bus: legs, id: 1}
  FR_hip: {bus: legs, id: 2}
  FR_knee: {bus: legs, id: 3}
  FL_abad: {bus: legs, id: 4}
  FL_hip: {bus: legs, id: 5}
  FL_knee: {bus: legs, id: 6}
  HR_abad: {bus: legs, id: 7}
  HR_hip: {bus: legs, id: 8}
  HR_knee: {bus: legs, id: 9}
  HL_abad: {bus: legs, id: 10}
  HL_hip: {bus: legs, id: 11}
  HL_knee: {bus: legs, id: 12}
imu:
  driver: vectornav
  port: /dev/ttyS0
  mounting: [3.141592653589793, 0, 0]  # x forward and z down. Check this on your robot
