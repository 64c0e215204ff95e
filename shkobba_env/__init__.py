"""The game of Shkobba: rules, compiled engine, encodings and environments.

Importing this package registers `shkobba/shkobba-v0` with PettingZoo, `Shkobba-v0` with Gymnasium.
`__init__.pyi` lists the public names, each of which is imported on first use.
"""

import gymnasium
import lazy_loader
import pettingzoo

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

pettingzoo.register("aec", "shkobba/shkobba-v0", entry_point="shkobba_env.envs.pettingzoo:env")
# The environment checks its own input, and a wrapper would hide its `action_masks`.
gymnasium.register(
    "Shkobba-v0",
    entry_point="shkobba_env.envs.gymnasium:ShkobbaEnv",
    vector_entry_point="shkobba_env.envs.vector:ShkobbaVectorEnv",
    order_enforce=False,
    disable_env_checker=True,
)
