"""Gymnasium and PettingZoo environments. Importing this module registers them."""

from sternhalma._errors import needs_extra
from sternhalma._pickling import pickle_exports_in

with needs_extra("rl"):
    import gymnasium
    import pettingzoo  # type: ignore[import-untyped]

from sternhalma.envs._aec import ChineseCheckersAECEnv
from sternhalma.envs._single import ChineseCheckersEnv
from sternhalma.envs._vector import ChineseCheckersVectorEnv

__all__ = ["ChineseCheckersAECEnv", "ChineseCheckersEnv", "ChineseCheckersVectorEnv"]

_ID = "sternhalma/ChineseCheckers-v0"

gymnasium.register(
    _ID,
    entry_point=f"{__name__}:ChineseCheckersEnv",
    vector_entry_point=f"{__name__}:ChineseCheckersVectorEnv",
)
# PettingZoo has a registry from 1.27 on, and AgileRL needs an earlier release.
if hasattr(pettingzoo, "register"):
    pettingzoo.register("aec", _ID, entry_point=f"{__name__}:ChineseCheckersAECEnv")

pickle_exports_in(__name__)
