# Slabs of 30 cm, from 3 to 7 cm high, with gaps between them.
ground: {type: infinite-plane, mu: 0.7}
stone-1: &stone
  {type: box, mu: 0.7, depth: 0.3, width: 0.3, height: 0.1, position: [1.10, -0.36, 0.00], orientation: [0, 0, 0.14]}
stone-2: {<<: *stone, position: [1.10, 0, 0.00], orientation: [0, 0, -0.11]}
stone-3: {<<: *stone, position: [1.10, 0.36, 0.02], orientation: [0, 0, -0.06]}
stone-4: {<<: *stone, position: [1.46, -0.36, 0.02], orientation: [0, 0, -0.02]}
stone-5: {<<: *stone, position: [1.46, 0, -0.01], orientation: [0, 0, -0.03]}
stone-6: {<<: *stone, position: [1.46, 0.36, 0.02], orientation: [0, 0, 0.01]}
stone-7: {<<: *stone, position: [1.82, -0.36, -0.02], orientation: [0, 0, 0.08]}
stone-8: {<<: *stone, position: [1.82, 0, -0.02], orientation: [0, 0, 0.01]}
stone-9: {<<: *stone, position: [1.82, 0.36, 0.02], orientation: [0, 0, 0.09]}
stone-10: {<<: *stone, position: [2.18, -0.36, -0.01], orientation: [0, 0, -0.06]}
stone-11: {<<: *stone, position: [2.18, 0, -0.02], orientation: [0, 0, -0.11]}
stone-12: {<<: *stone, position: [2.18, 0.36, 0.00], orientation: [0, 0, -0.03]}
stone-13: {<<: *stone, position: [2.54, -0.36, 0.02], orientation: [0, 0, -0.07]}
stone-14: {<<: *stone, position: [2.54, 0, -0.01], orientation: [0, 0, 0.08]}
stone-15: {<<: *stone, position: [2.54, 0.36, -0.02], orientation: [0, 0, 0]}
stone-16: {<<: *stone, position: [2.90, -0.36, -0.01], orientation: [0, 0, 0.14]}
stone-17: {<<: *stone, position: [2.90, 0, 0.01], orientation: [0, 0, 0.07]}
stone-18: {<<: *stone, position: [2.90, 0.36, 0.02], orientation: [0, 0, 0.01]}
stone-19: {<<: *stone, position: [3.26, -0.36, 0.02], orientation: [0, 0, -0.10]}
stone-20: {<<: *stone, position: [3.26, 0, -0.01], orientation: [0, 0, 0.14]}
stone-21: {<<: *stone, position: [3.26, 0.36, 0.00], orientation: [0, 0, -0.12]}
stone-22: {<<: *stone, position: [3.62, -0.36, 0.00], orientation: [0, 0, 0.04]}
stone-23: {<<: *stone, position: [3.62, 0, 0.00], orientation: [0, 0, 0.03]}
stone-24: {<<: *stone, position: [3.62, 0.36, 0.01], orientation: [0, 0, 0.13]}
