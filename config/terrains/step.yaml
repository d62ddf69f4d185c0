# One step of 10 cm, up and then down.
ground: {type: infinite-plane, mu: 0.7}
step: {type: box, mu: 0.7, depth: 2.0, width: 1.6, height: 0.1, position: [2.0, 0, 0.05]}
