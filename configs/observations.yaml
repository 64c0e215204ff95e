# PPO self-play on the environments' own observations, with no hand-made features, in five minutes.
seed: 0
steps: 12_000_000
workers: 1

network:
  model: shkobba_agents.models.on_observations.card_scorer:CardScorer
  averaging: 0.9
ppo:
  minibatches: 16
  learning_rate: 4e-3
  value_weight: 0.15
  entropy: 0.05
  final_entropy: 0.01
