# The two-player network of `hard:release=1`, from which hard-lookahead starts.
version: 2
seed: 0
rules:
  players: 2
steps: 90_000_000
workers: 1

network:
  features: 0
  hidden: [256, 128, 64]
  reader: [128, 64]
  averaging: 0.98
play:
  rounds: 2048
  goal: match
  targets: [11, 11, 21]
  other_rules: 0.1
  no_history: 0.15
  solver: true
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
  rounds: 6000
  every: 10_000_000
  final_opponents: [greedy, counter]
