"""Improving agents: PPO, search training and best responses."""

from shkobba_train.config.reading import load_config
from shkobba_train.config.schema import Config
from shkobba_train.run import Run, train

__all__ = ["Config", "Run", "load_config", "train"]
