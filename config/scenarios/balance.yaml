# BalanceStand: the trunk rolls, nods, turns and ducks over planted feet. Then the force QP has a go.
duration: 11
events:
  - {at: 0, set: {control_mode: 3}}
  - {at: 0.5, set: {body_roll: 0.4}}
  - {at: 1.5, set: {body_roll: -0.4}}
  - {at: 2.5, set: {body_roll: 0, body_pitch: 0.35}}
  - {at: 3.5, set: {body_pitch: -0.35}}
  - {at: 4.5, set: {body_pitch: 0, body_yaw: 0.5}}
  - {at: 5.5, set: {body_yaw: -0.5}}
  - {at: 6.5, set: {body_yaw: 0, body_height: 0.18}}
  - {at: 7.5, set: {body_height: 0.29, balance_controller: qp}}
  - {at: 8.5, set: {body_roll: 0.25, body_pitch: -0.25, body_yaw: 0.25}}
  - {at: 9.5, set: {body_roll: 0, body_pitch: 0, body_yaw: 0}}
