# PPO self-play on the environments' own observations, with no hand-made features.
seed: 0
steps: 10_000_000
workers: 1

network:
  model: shkobba_agents.models.card_scorer:CardScorer
ppo:
  learning_rate: 3e-3
