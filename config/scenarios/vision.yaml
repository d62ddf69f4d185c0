# Vision: the operator only pushes ahead. The robot climbs the stairs, comes down, and stops at a wall.
terrain: tall-stairs
duration: 19
events:
  - {at: 0, set: {control_mode: 8}}
  - {at: 0.5, velocity: [0.8, 0, 0]}
