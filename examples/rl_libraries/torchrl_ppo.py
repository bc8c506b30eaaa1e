"""TorchRL's PPO. TorchRL refuses a vector environment's default autoreset mode."""

import gymnasium
import torch
from tensordict.nn import TensorDictModule
from torchrl.envs import DTypeCastTransform, GymWrapper
from torchrl.modules import MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss

games = gymnasium.make_vec(
    "sternhalma.envs:sternhalma/ChineseCheckers-v0",
    4,
    max_plies=100,
    shaping=12,
    mask_in_observation=True,
    autoreset_mode="Disabled",
)
env = GymWrapper(games, categorical_action_encoding=True)
env = env.append_transform(DTypeCastTransform(torch.uint8, torch.float32, ["observation"]))


def network(outputs):
    return torch.nn.Sequential(torch.nn.Flatten(-2), torch.nn.Linear(242, outputs))


actor = ProbabilisticActor(
    TensorDictModule(network(1211), ["observation"], ["logits"]),
    in_keys={"logits": "logits", "mask": "action_mask"},
    distribution_class=MaskedCategorical,
    default_interaction_type="random",
    return_log_prob=True,
)
loss = ClipPPOLoss(actor, ValueOperator(network(1), ["observation"]))
optimizer = torch.optim.Adam(loss.parameters())
for _ in range(2):
    with torch.no_grad():
        steps = env.rollout(64, actor, break_when_any_done=False)
    terms = loss(steps)
    optimizer.zero_grad()
    (terms["loss_objective"] + terms["loss_critic"] + terms["loss_entropy"]).backward()
    optimizer.step()
