"""MaskablePPO of sb3-contrib, which finds the mask through `action_masks`."""

import gymnasium
from sb3_contrib import MaskablePPO

env = gymnasium.make("sternhalma.envs:sternhalma/ChineseCheckers-v0", max_plies=100, shaping=12)
MaskablePPO("MlpPolicy", env, n_steps=128).learn(512)
