# Training by search, from scratch, in about five minutes of two cores.
# To start from a PPO run instead, add init=runs/quickstart.
method: search
seed: 0
steps: 750_000
workers: 2

play:
  rounds: 256
search:
  simulations: 48
evaluation:
  rounds: 2000
  every: 150_000
