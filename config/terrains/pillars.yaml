# Pillars of 20 cm with gaps of 10 cm, across a pit that is 60 cm deep.
pit: {type: infinite-plane, mu: 0.7, height: -0.6}
near-bank: &bank {type: box, mu: 0.7, depth: 2.0, width: 2.0, height: 0.6, position: [0, 0, -0.3]}
far-bank: {<<: *bank, position: [3.9, 0, -0.3]}
pillar-1: &pillar {<<: *bank, depth: 0.2, width: 0.2, position: [1.2, -0.6, -0.3]}
pillar-2: {<<: *pillar, position: [1.2, -0.3, -0.3]}
pillar-3: {<<: *pillar, position: [1.2, 0, -0.3]}
pillar-4: {<<: *pillar, position: [1.2, 0.3, -0.3]}
pillar-5: {<<: *pillar, position: [1.2, 0.6, -0.3]}
pillar-6: {<<: *pillar, position: [1.5, -0.6, -0.3]}
pillar-7: {<<: *pillar, position: [1.5, -0.3, -0.3]}
pillar-8: {<<: *pillar, position: [1.5, 0, -0.3]}
pillar-9: {<<: *pillar, position: [1.5, 0.3, -0.3]}
pillar-10: {<<: *pillar, position: [1.5, 0.6, -0.3]}
pillar-11: {<<: *pillar, position: [1.8, -0.6, -0.3]}
pillar-12: {<<: *pillar, position: [1.8, -0.3, -0.3]}
pillar-13: {<<: *pillar, position: [1.8, 0, -0.3]}
pillar-14: {<<: *pillar, position: [1.8, 0.3, -0.3]}
pillar-15: {<<: *pillar, position: [1.8, 0.6, -0.3]}
pillar-16: {<<: *pillar, position: [2.1, -0.6, -0.3]}
pillar-17: {<<: *pillar, position: [2.1, -0.3, -0.3]}
pillar-18: {<<: *pillar, position: [2.1, 0, -0.3]}
pillar-19: {<<: *pillar, position: [2.1, 0.3, -0.3]}
pillar-20: {<<: *pillar, position: [2.1, 0.6, -0.3]}
pillar-21: {<<: *pillar, position: [2.4, -0.6, -0.3]}
pillar-22: {<<: *pillar, position: [2.4, -0.3, -0.3]}
pillar-23: {<<: *pillar, position: [2.4, 0, -0.3]}
pillar-24: {<<: *pillar, position: [2.4, 0.3, -0.3]}
pillar-25: {<<: *pillar, position: [2.4, 0.6, -0.3]}
pillar-26: {<<: *pillar, position: [2.7, -0.6, -0.3]}
pillar-27: {<<: *pillar, position: [2.7, -0.3, -0.3]}
pillar-28: {<<: *pillar, position: [2.7, 0, -0.3]}
pillar-29: {<<: *pillar, position: [2.7, 0.3, -0.3]}
pillar-30: {<<: *pillar, position: [2.7, 0.6, -0.3]}
