version: 3
method: ppo
options: {}
seed: 0
rules:
  players: 2
  target: 11
  last_card_shkobba: true
  cut_shown: true
  ten_diamonds_wins: true
  win_by: 1
  cut: true
  queen_is_eight: false
steps: 600
workers: 1
device: cpu
precision: float32
optimiser: soap
init: null
network:
  hidden:
  - 2
  reader: null
  features: 0
  body: null
  model: null
  options: {}
  averaging: 0.9
play:
  rounds: 50
  goal: round
  targets: []
  other_rules: 0.0
  no_history: 0.0
  solver: false
  reward: null
  position: shipped
league:
  share: 0.0
  opponents:
  - past
  as_partner: 0.0
  in_playouts: false
  past_every: 2000000
  past_kept: 8
ppo:
  learning_rate: 0.004
  final_learning_rate: 0.0001
  value_weight: 0.15
  max_gradient_norm: 1.0
  advantages: sampled_playouts
  gae_lambda: 0.7
  clip: 0.2
  entropy: 0.05
  final_entropy: 0.02
  proximal: 0.0
  magnet: 0.0
  magnet_rate: 0.05
  epochs: 1
  minibatches: 32
search:
  learning_rate: 0.002
  final_learning_rate: 0.0001
  value_weight: 0.5
  max_gradient_norm: 1.0
  simulations: 48
  anchor: 0.1
  buffer: 50000
  batch: 1024
  batches: 32
imitation:
  learning_rate: 0.002
  final_learning_rate: 0.0001
  value_weight: 0.1
  max_gradient_norm: 1.0
  records: []
  players: []
  held_out: 0.05
  buffer: 1000000
  batch: 512
  batches: 32
evaluation:
  settings:
  - sample=true
  opponents: []
  rounds: 1000
  every: null
  final_opponents: []
  final_rounds: 20000
checkpoints:
  seconds: 60.0
  kept: 1
  every: null
