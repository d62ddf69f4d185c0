# Five steps of 13 cm, a landing, five steps down again, and a wall.
ground: {type: infinite-plane, mu: 0.7}
up: &flight
  {type: stairs, mu: 0.7, steps: 5, rise: 0.13, run: 0.28, width: 1.6, position: [1.0, 0, 0]}
landing: {type: box, mu: 0.7, depth: 0.8, width: 1.6, height: 0.65, position: [2.8, 0, 0.325]}
down: {<<: *flight, position: [4.6, 0, 0], orientation: [0, 0, 3.141592653589793]}
wall: {type: box, mu: 0.7, depth: 0.2, width: 2.4, height: 0.5, position: [6.1, 0, 0.25]}
