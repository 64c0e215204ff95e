# The four-player network of `hard:release=2`: that of release 1, taught to look ahead.
version: 2
seed: 0
rules:
  players: 4
steps: 24_000_000
workers: 2
init: hard:release=1

network:
  features: 1
  averaging: 0.96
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
  advantages: playouts
  minibatches: 16
  learning_rate: 7e-4
  final_learning_rate: 2e-5
  value_weight: 0.15
  entropy: 0.035
  final_entropy: 0.02
evaluation:
  opponents: [counter]
  rounds: 2000
  every: 12_000_000
  final_opponents: [greedy, counter]
  final_rounds: 4000
