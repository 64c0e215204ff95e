# A first agent by PPO self-play, in about a minute of one core.
seed: 0
rules:
  players: 2
steps: 2_000_000
workers: 1

network:
  hidden: [64, 64]
  averaging: 0.8
ppo:
  learning_rate: 5e-3
