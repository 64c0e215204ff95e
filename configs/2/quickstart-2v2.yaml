# A first pair of partners by PPO self-play, in about two minutes of one core.
version: 2
seed: 0
rules:
  players: 4
steps: 4_000_000
workers: 1

network:
  hidden: [64, 64]
