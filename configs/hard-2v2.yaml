# The four-player network of the four levels, from nothing, in about 25 minutes of two cores.
seed: 0
rules:
  players: 4
steps: 72_000_000
workers: 2

network:
  hidden: [192, 96, 64]
  reader: [64, 64]
  averaging: 0.98
play:
  rounds: 2048
  goal: match
  targets: [11, 11, 21]
  other_rules: 0.1
  no_history: 0.15
league:
  # So that it is a good partner to someone who plays otherwise.
  share: 0.1
  opponents: [counter]
  as_partner: 0.7
ppo:
  minibatches: 12
  learning_rate: 3e-3
  final_learning_rate: 3e-5
  value_weight: 0.15
  entropy: 0.05
  final_entropy: 0.02
evaluation:
  opponents: [counter]
  rounds: 4000
  every: 12_000_000
  final_opponents: [greedy, counter]
