# The README's picture: surefoot walk --scenario docs/walk.yaml --video docs/walk.gif
duration: 5
orders:
  - {velocity: [0.8, 0, 0]}
pushes:
  - {time: 3.4, leftward: 0.7}
