# The four-player network of the four levels, from nothing, in about an hour of two cores.
seed: 0
rules:
  players: 4
steps: 240_000_000
workers: 2

network:
  hidden: [192, 128, 64]
  reader: [96, 64]
  averaging: 0.99
play:
  rounds: 4096
  goal: match
  targets: [11, 11, 21]
  other_rules: 0.1
  no_history: 0.15
  solver: true
league:
  # So that it is a good partner to someone who plays otherwise.
  share: 0.2
  opponents: [counter]
  as_partner: 0.8
  in_playouts: true
ppo:
  minibatches: 12
  learning_rate: 2.5e-3
  final_learning_rate: 3e-5
  value_weight: 0.15
  entropy: 0.04
  final_entropy: 0.015
evaluation:
  opponents: [counter]
  rounds: 1000
  every: 40_000_000
  final_opponents: [greedy, counter]
  final_rounds: 4000
checkpoints:
  every: 20_000_000
