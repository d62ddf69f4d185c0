# Six metres of bumps, up to 9 cm high.
ground: {type: infinite-plane, mu: 0.7}
rough:
  type: mesh
  mu: 0.7
  grid: 0.1
  left_corner_loc: [0.8, -1.5, 0]
  heightmap_file: true
  heightmap_file_name: rough.txt
