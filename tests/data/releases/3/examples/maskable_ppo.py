"""Train sb3-contrib's MaskablePPO and save ppo.onnx: python maskable_ppo.py [STEPS]"""

import sys

import gymnasium
import torch
from sb3_contrib import MaskablePPO

env = gymnasium.make("shkobba_env:Shkobba-v0", episode="round", opponent="greedy", seat="random")
model = MaskablePPO("MlpPolicy", env, seed=0).learn(int(sys.argv[1]) if sys.argv[1:] else 100_000)

actor = torch.nn.Sequential(model.policy.mlp_extractor.policy_net, model.policy.action_net)
example = torch.zeros(1, *env.observation_space.shape)
options = {"input_names": ["observation"], "output_names": ["logits"], "verbose": False}
torch.onnx.export(actor.cpu().eval(), (example,), "ppo.onnx", **options, external_data=False)
