# Every key of version 1, which every release must open.
version: 1
robot: robot-1.yaml
scene: flat
duration: 15
seed: 3
orders:
  - {velocity: [5, 0, 0]}
  - {time: 0.8, stop: true}
  - {time: 1.2, goal: [0.2, 0, 0]}
pushes:
  - {time: 0.7, forward: 0.2, leftward: 0}
gestures:
  - {time: 0, primitive: reach_and_place, hand: left, start: [0.3, -0.1, -0.25], goal: [0.3, -0.15, -0.2], size: 0.1, duration: 0.6}
settings:
  balance.law: pid
  gait: {step_time: 0.5}
