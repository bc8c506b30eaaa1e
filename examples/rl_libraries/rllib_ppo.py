"""RLlib's PPO. Its masking module takes flat arrays of floats, so a wrapper converts them."""

import gymnasium
import numpy as np
from gymnasium.wrappers import TransformObservation
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.rl_module import RLModuleSpec
from ray.rllib.examples.rl_modules.classes.action_masking_rlm import ActionMaskingTorchRLModule
from ray.tune import register_env


def make_env(_config):
    env = gymnasium.make(
        "sternhalma.envs:sternhalma/ChineseCheckers-v0",
        max_plies=100,
        shaping=12,
        mask_in_observation=("observations", "action_mask"),
    )
    space = gymnasium.spaces.Dict(
        observations=gymnasium.spaces.Box(0, 1, (242,)),
        action_mask=gymnasium.spaces.Box(0, 1, (1211,)),
    )
    return TransformObservation(
        env, lambda parts: {key: np.float32(part).ravel() for key, part in parts.items()}, space
    )


register_env("sternhalma", make_env)
config = (
    PPOConfig()
    .environment("sternhalma")
    .env_runners(num_env_runners=0)
    .training(train_batch_size_per_learner=512, num_epochs=2)
    .rl_module(rl_module_spec=RLModuleSpec(ActionMaskingTorchRLModule))
)
config.build_algo().train()
