# Vision: across a pit on stepping stones, a little askew.
terrain: pillars
duration: 11.5
start: {position: [0, -0.1], yaw: 0.08}
events:
  - {at: 0, set: {control_mode: 8}}
  - {at: 0.5, velocity: [0.5, 0, 0]}
  - {at: 10.5, velocity: [0, 0, 0]}
