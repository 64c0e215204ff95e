# A first pair of partners by PPO self-play, in about a minute of one core.
seed: 0
rules:
  players: 4
steps: 1_200_000
workers: 1

network:
  hidden: [64, 64]
  averaging: 0.8
ppo:
  minibatches: 4
  learning_rate: 1e-2
  value_weight: 0.15
  entropy: 0.02
