"""Improving agents: PPO, search training, imitation and best responses."""

from shkobba_train.config.reading import load_config
from shkobba_train.config.schema import Config
from shkobba_train.method import Method, Rounds
from shkobba_train.run import Run, train

__all__ = ["Config", "Method", "Rounds", "Run", "load_config", "train"]
