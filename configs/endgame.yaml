# The fifth deal from one position, with the exact exploitability of the sampled policy in the log.
seed: 0
steps: 2_000_000
workers: 1

network:
  averaging: 0.9
play:
  position: mixing
  rounds: 2048
ppo:
  advantages: sampled_playouts
  minibatches: 32
  learning_rate: 4e-3
  value_weight: 0.15
  entropy: 0.05
  final_entropy: 0.02
evaluation:
  settings: [sample=true]
  opponents: []
  final_opponents: []
