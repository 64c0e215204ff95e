"""Training configs: what they may say, and how they are read."""
