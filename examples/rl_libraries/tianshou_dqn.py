"""Tianshou's DQN, which obeys the mask when it explores and when it picks the best action."""

import gymnasium
from tianshou.algorithm.modelfree.dqn import DQN, DiscreteQLearningPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.trainer import OffPolicyTrainerParams
from tianshou.utils.net.common import Net


def make_env():
    return gymnasium.make(
        "sternhalma.envs:sternhalma/ChineseCheckers-v0",
        max_plies=100,
        shaping=12,
        mask_in_observation=("obs", "mask"),
    )


network = Net(state_shape=(2, 121), action_shape=1211, hidden_sizes=[128])
policy = DiscreteQLearningPolicy(
    model=network, action_space=make_env().action_space, eps_training=0.1
)
dqn = DQN(policy=policy, optim=AdamOptimizerFactory(lr=1e-3))
envs, buffer = DummyVectorEnv([make_env] * 4), VectorReplayBuffer(10_000, 4)
dqn.run_training(
    OffPolicyTrainerParams(
        training_collector=Collector(dqn, envs, buffer, exploration_noise=True),
        max_epochs=1,
        epoch_num_steps=512,
        collection_step_num_env_steps=16,
        update_step_num_gradient_steps_per_sample=0.1,
    )
)
