# Imitation of recorded games. Name them: shkobba train imitation imitation.records=games.jsonl
method: imitation
seed: 0
steps: 2_000_000
workers: 1

evaluation:
  every: 250_000
