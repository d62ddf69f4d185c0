# A Unitree Go2 EDU, on its Ethernet port. One device gives the motors, the IMU and the remote.
format: 1
robot: go2
buses:
  body: {driver: unitree, port: auto}   # the adapter that has an address in 192.168.123.0/24
joints:
  FR_abad: {bus: body, id: 1}
  FR_hip: {bus: body, id: 2, sign: -1}
  FR_knee: {bus: body, id: 3, sign: -1}
  FL_abad: {bus: body, id: 4}
  FL_hip: {bus: body, id: 5, sign: -1}
  FL_knee: {bus: body, id: 6, sign: -1}
  HR_abad: {bus: body, id: 7}
  HR_hip: {bus: body, id: 8, sign: -1}
  HR_knee: {bus: body, id: 9, sign: -1}
  HL_abad: {bus: body, id: 10}
  HL_hip: {bus: body, id: 11, sign: -1}
  HL_knee: {bus: body, id: 12, sign: -1}
imu: {bus: body}
radio: {bus: body}
