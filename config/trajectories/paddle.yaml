# Legs that paddle 2.5 times a second, as in a trot, for a Mini Cheetah or a Cheetah 3 on a stand.
# It ends where it begins, so it can loop.
joint_names: [FR_abad, FR_hip, FR_knee, FL_abad, FL_hip, FL_knee,
              HR_abad, HR_hip, HR_knee, HL_abad, HL_hip, HL_knee]
points:
  - {time_from_start: 0.0, positions: &stance [0, -0.8, 1.6, 0, -0.8, 1.6, 0, -0.8, 1.6, 0, -0.8, 1.6]}
  - {time_from_start: 0.2, positions: &right [-0.2, -1.2, 2.1, 0.2, -0.4, 1.1, 0.2, -0.4, 1.1, -0.2, -1.2, 2.1]}
  - {time_from_start: 0.4, positions: &left [0.2, -0.4, 1.1, -0.2, -1.2, 2.1, -0.2, -1.2, 2.1, 0.2, -0.4, 1.1]}
  - {time_from_start: 0.6, positions: *right}
  - {time_from_start: 0.8, positions: *left}
  - {time_from_start: 1.0, positions: *right}
  - {time_from_start: 1.2, positions: *left}
  - {time_from_start: 1.4, positions: *right}
  - {time_from_start: 1.6, positions: *left}
  - {time_from_start: 1.8, positions: *right}
  - {time_from_start: 2.0, positions: *stance}
