# The shipped hard level, trained further on your own rules alone:
#   shkobba train finetune --rule cut=false --target 21 --players 4
seed: 0
steps: 4_000_000
workers: auto
init: hard

network:
  averaging: 0.96
play:
  rounds: 2048
  goal: match
  no_history: 0.15
  solver: true
ppo:
  minibatches: 16
  learning_rate: 3e-4
  final_learning_rate: 2e-5
  value_weight: 0.15
  entropy: 0.02
  final_entropy: 0.015
evaluation:
  settings: [level=hard]
  opponents: []
  rounds: 200
  every: 2_000_000
  final_opponents: [hard]
