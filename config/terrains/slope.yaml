# Up at 15° to a height of 0.5 m, along a level top, and down again.
ground: {type: infinite-plane, mu: 0.7}
up:
  type: box
  mu: 0.7
  depth: 1.93185
  width: 1.6
  height: 0.6
  position: [2.01066, 0, -0.03978]
  orientation: [0, -0.261799, 0]
top: {type: box, mu: 0.7, depth: 1.0, width: 1.6, height: 0.5, position: [3.36603, 0, 0.25]}
down:
  type: box
  mu: 0.7
  depth: 1.93185
  width: 1.6
  height: 0.6
  position: [4.72139, 0, -0.03978]
  orientation: [0, 0.261799, 0]
