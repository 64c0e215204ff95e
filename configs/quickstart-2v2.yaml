# A first pair of partners by PPO self-play, in about a minute of one core.
seed: 0
rules:
  players: 4
steps: 2_200_000
workers: 1

network:
  hidden: [64, 64]
  reader: [32]
  averaging: 0.8
ppo:
  learning_rate: 6e-3
  value_weight: 0.15
  entropy: 0.04
  final_entropy: 0.02
