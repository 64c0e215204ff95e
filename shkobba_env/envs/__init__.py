"""The environments: `BatchEnv`, PettingZoo and Gymnasium."""
