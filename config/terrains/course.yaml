# A little of everything: kerbs, a ramp up, stairs down, slabs, and rough ground.
ground: {type: infinite-plane, mu: 0.7}
kerb-1: &kerb {type: box, mu: 0.7, depth: 0.3, width: 1.6, height: 0.05, position: [1.1, 0, 0.025]}
kerb-2: {<<: *kerb, position: [1.9, 0, 0.025], orientation: [0, 0, 0.25]}
ramp:
  type: box
  mu: 0.7
  depth: 1.63169
  width: 1.6
  height: 0.6
  position: [3.65883, 0, -0.13417]
  orientation: [0, -0.197396, 0]
top: {type: box, mu: 0.7, depth: 0.8, width: 1.6, height: 0.32, position: [4.8, 0, 0.16]}
stairs:
  type: stairs
  mu: 0.7
  steps: 3
  rise: 0.08
  run: 0.3
  width: 1.6
  position: [6.1, 0, 0]
  orientation: [0, 0, 3.141592653589793]
stone-1: &stone
  {type: box, mu: 0.7, depth: 0.3, width: 0.3, height: 0.1, position: [7.00, -0.36, 0.00], orientation: [0, 0, 0.01]}
stone-2: {<<: *stone, position: [7.00, 0, -0.02], orientation: [0, 0, -0.01]}
stone-3: {<<: *stone, position: [7.00, 0.36, -0.01], orientation: [0, 0, 0.04]}
stone-4: {<<: *stone, position: [7.36, -0.36, -0.02], orientation: [0, 0, 0.11]}
stone-5: {<<: *stone, position: [7.36, 0, -0.01], orientation: [0, 0, -0.07]}
stone-6: {<<: *stone, position: [7.36, 0.36, 0.00], orientation: [0, 0, 0.10]}
stone-7: {<<: *stone, position: [7.72, -0.36, 0.00], orientation: [0, 0, 0.00]}
stone-8: {<<: *stone, position: [7.72, 0, 0.00], orientation: [0, 0, 0.08]}
stone-9: {<<: *stone, position: [7.72, 0.36, -0.02], orientation: [0, 0, 0.10]}
rough:
  type: mesh
  mu: 0.7
  grid: 0.1
  left_corner_loc: [8.3, -1.5, 0]
  heightmap_file: true
  heightmap_file_name: rough.txt
