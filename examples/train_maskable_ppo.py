"""Train MaskablePPO against the built-in greedy opponent.

It needs the `rl` extra and `pip install sb3-contrib`, which brings PyTorch.
"""

import argparse

import gymnasium
import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import DummyVecEnv

ENV_ID = "sternhalma.envs:sternhalma/ChineseCheckers-v0"
# Under the standard rules a learner avoids defeat by leaving a piece at home for good.
SETTINGS = {"rules": "anti_block", "max_plies": 300}


def make_env(opponent: str) -> gymnasium.Env:
    # An untrained policy never finishes, so it learns from the shaped reward first.
    return gymnasium.make(ENV_ID, opponents=opponent, shaping=12.0, **SETTINGS)


def evaluate(model: MaskablePPO, opponent: str, games: int = 200) -> str:
    """Play fresh games in a vector environment, and count the first episode of each."""
    envs = gymnasium.make_vec(ENV_ID, games, opponents=opponent, shaping=1.0, **SETTINGS)
    observations, info = envs.reset(seed=0)
    playing, wins, losses, crossed = np.ones(games, bool), 0, 0, 0.0
    while playing.any():
        masks = info["action_mask"].astype(bool)
        actions, _ = model.predict(observations, action_masks=masks, deterministic=True)
        observations, rewards, terminated, truncated, info = envs.step(actions)
        wins += (playing & info["won"]).sum()
        losses += (playing & terminated & ~info["won"]).sum()
        crossed += rewards[playing].sum()
        playing &= ~(terminated | truncated)
    crossed -= wins - losses
    return (
        f"won {wins}, lost {losses}, truncated {games - wins - losses}; "
        f"covered {crossed / games:.0%} of the way across"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=640_000)
    parser.add_argument("--opponent", default="greedy")
    parser.add_argument("--save", metavar="FILE", help="keep the trained model")
    arguments = parser.parse_args()

    torch.set_num_threads(1)
    # Checking 1211 probabilities for every sample costs more than the network does.
    torch.distributions.Distribution.set_default_validate_args(False)
    model = MaskablePPO(
        "MlpPolicy",
        DummyVecEnv([lambda: make_env(arguments.opponent)] * 32),
        n_steps=64,
        batch_size=256,
        n_epochs=3,
        learning_rate=1e-3,
        gamma=0.9,
        gae_lambda=0.8,
        policy_kwargs={"net_arch": [128, 128], "activation_fn": torch.nn.ReLU},
        seed=0,
        device="cpu",
    )
    print(f"untrained: {evaluate(model, arguments.opponent)}", flush=True)
    for _ in range(8):
        model.learn(arguments.steps // 8, reset_num_timesteps=False)
        print(f"{model.num_timesteps:,} steps: {evaluate(model, arguments.opponent)}", flush=True)
    if arguments.save:
        model.save(arguments.save)


if __name__ == "__main__":
    main()
