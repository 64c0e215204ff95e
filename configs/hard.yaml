# The two-player network of the four levels, from nothing, in about 40 minutes of two cores.
seed: 0
rules:
  players: 2
steps: 160_000_000
workers: 2

network:
  hidden: [256, 128, 128, 64]
  reader: [96, 64]
  averaging: 0.98
play:
  rounds: 4096
  goal: match
  targets: [11, 11, 21]
  other_rules: 0.1
  no_history: 0.15
  solver: true
ppo:
  minibatches: 12
  learning_rate: 2e-3
  final_learning_rate: 3e-5
  value_weight: 0.15
  entropy: 0.04
  final_entropy: 0.015
evaluation:
  opponents: [counter]
  rounds: 4000
  every: 20_000_000
  final_opponents: [greedy, counter]
checkpoints:
  every: 20_000_000
