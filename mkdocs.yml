site_name: Cheetah Control
site_description: Real-time quadruped control in Python
strict: true
validation: {omitted_files: warn, unrecognized_links: warn, anchors: warn}
hooks: [scripts/site_hooks.py]
extra_css: [site.css]

theme:
  name: material
  font: false  # the site loads nothing from another server
  features: [content.code.copy, navigation.footer, navigation.indexes, navigation.tabs, search.highlight]

plugins:
  - search: {separator: '[\s\-.,()]+'}

markdown_extensions:
  - pymdownx.arithmatex: {generic: true}
  - pymdownx.highlight
  - pymdownx.superfences:
      custom_fences: [{name: mermaid, class: diagram}]
  - toc: {permalink: true, toc_depth: 3}

nav:
  - Home: README.md
  - Start:
      - start/README.md
      - Install and run: start/install.md
      - Tutorials: start/tutorials.md
      - Frames: start/frames.md
      - Coming from Cheetah-Software: start/from-cheetah-software.md
  - Write a controller:
      - control/README.md
      - Controllers: control/controllers.md
      - Parameters: control/parameters.md
      - Joint-level control: control/joints.md
      - Locomotion: control/locomotion.md
      - States: control/states.md
      - Backflips and jumps: control/plans.md
      - Vision: control/vision.md
      - Replaceable parts: control/parts.md
      - Learned policies: control/policies.md
      - Joint trajectories: control/trajectories.md
  - Simulate:
      - simulate/README.md
      - Simulator: simulate/simulator.md
      - Scenarios: simulate/scenarios.md
      - From Python: simulate/python.md
      - Terrain: simulate/terrain.md
      - Robots: simulate/robots.md
      - Your own robot: simulate/importing.md
      - Physics: simulate/physics.md
      - Conditions: simulate/conditions.md
      - Logs and replay: simulate/logs.md
      - ROS 2: simulate/ros2.md
      - Judging an estimator: simulate/estimation.md
      - Reinforcement learning: simulate/learning.md
      - Sweeps and tuning: simulate/experiments.md
  - Run on a robot:
      - hardware/README.md
      - Bring-up: hardware/bring-up.md
      - A Unitree Go2: hardware/go2.md
      - Identify a robot: hardware/identify.md
      - On a robot: hardware/hardware.md
      - Robot mode: hardware/robot-mode.md
      - Deployment: hardware/deployment.md
      - Rigs: hardware/rigs.md
      - Drivers: hardware/drivers.md
      - Emulated hardware: hardware/emulators.md
  - Reference:
      - reference/README.md
      - Glossary: reference/glossary.md
      - Public interface: reference/interface.md
      - API:
          - cheetah: reference/api/cheetah.md
          - robot: reference/api/robot.md
          - sim: reference/api/sim.md
          - user: reference/api/user.md
      - Parameter reference: reference/parameter-reference.md
      - LCM: reference/lcm.md
      - Output files: reference/outputs.md
      - Performance: reference/performance.md
      - Architecture: reference/architecture.md
      - Contributing: reference/contributing.md
