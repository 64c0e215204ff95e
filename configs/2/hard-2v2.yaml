# The four-player network of `hard:release=1`, from which hard-2v2-lookahead starts.
version: 2
seed: 0
rules:
  players: 4
steps: 40_000_000
workers: 1

network:
  features: 0
  hidden: [192, 96, 64]
  reader: [64, 64]
  averaging: 0.98
play:
  rounds: 1024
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
  learning_rate: 2e-3
  final_learning_rate: 5e-5
  value_weight: 0.15
  entropy: 0.08
  final_entropy: 0.02
evaluation:
  opponents: [counter]
  rounds: 4000
  every: 5_000_000
  final_opponents: [greedy, counter]
