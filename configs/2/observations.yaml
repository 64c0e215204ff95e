# PPO self-play on the environments' own observations, with no hand-made features.
version: 2
seed: 0
steps: 5_000_000
workers: 1

network:
  model: shkobba_agents.models.on_observations.card_scorer:CardScorer
  averaging: 0.9
ppo:
  advantages: playouts
  minibatches: 16
  learning_rate: 4e-3
  value_weight: 0.15
  entropy: 0.08
  final_entropy: 0.02
