"""The state that an environment's pickle holds, and the upgrade of its earlier formats."""

from typing import Any

import numpy as np

from sternhalma._agents import checked_agent
from sternhalma._arguments import check_pickle_version

_VERSION = 3


class _Fields:
    """Formats 1 and 2 hold objects of private classes. Only their attributes are read."""


Episode = Learner = LearnerBatch = _Fields


def saved(env: object, **parts: object) -> dict[str, Any]:
    """The state of `env`. Each of `parts` stands for the attribute `_NAME`.

    The other attributes, which are Gymnasium's, PettingZoo's or a subclass's, are kept as they are.
    """
    own = {f"_{name}" for name in parts}
    attributes = {key: value for key, value in vars(env).items() if key not in own}
    return {"version": _VERSION, **parts, "attributes": attributes}


def restored(env: object, state: dict[str, Any]) -> dict[str, Any]:
    """Give `env` the attributes of a state in any format, and return its parts."""
    if "_episode" in state:
        state = _upgraded_single(state)
    elif "_games" in state:
        state = _upgraded_vector(state)
    else:
        check_pickle_version("environment", state["version"], _VERSION)
    for opponent in state["learner"]["opponents"] if "learner" in state else ():
        if isinstance(opponent, str):
            checked_agent(opponent)  # A pickle holds a network's weights, and may not name a file.
    vars(env).update(state["attributes"])
    return state


def _upgraded_single(old: dict[str, Any]) -> dict[str, Any]:
    episode = vars(old.pop("_episode"))
    state = {"episode": {"settings": _settings(episode), "game": episode.get("_game")}}
    if "_learner" in old:  # The PettingZoo environment has none.
        old.pop("_potential", None)
        state["learner"] = _learner(old.pop("_learner"))
        state["seat"], state["has_ended"] = old.pop("_seat"), old.pop("_has_ended")
    return state | {"attributes": old}


def _upgraded_vector(old: dict[str, Any]) -> dict[str, Any]:
    # Format 2 dropped the underscore of some names.
    games = {f"_{key.lstrip('_')}": value for key, value in vars(old.pop("_games")).items()}
    size, players = old["num_envs"], len(games["_start"].colors)
    if "_rewards" not in games:
        # Format 1 kept only the learner's reward, and cleared it once it was paid.
        games["_rewards"] = np.column_stack(
            [np.where(games["_won"], 1, games["_unpaid"])] * players
        )
    return {
        "games": {
            "settings": _settings(games) | {"size": size, "threads": games["_threads"]},
            "batch": games["_batch"] if games["_has_started"] else None,
            "seats": games["_seats"],
            "rewards": games["_rewards"],
            "endings": (games["_terminated"], games["_truncated"], games["_forfeited"]),
        },
        "learner": _learner(games["_learner"]),
        "mode": old.pop("_mode"),
        "ended": old.pop("_ended"),
        "steps": old.pop("_steps", np.zeros(size, np.int64)),
        "max_steps": old.pop("_max_steps", None),
        "attributes": old,
    }


def _settings(old: dict[str, Any]) -> dict[str, Any]:
    on_illegal = "forfeit" if old["_forfeits"] else "raise"
    return {"start": old["_start"], "max_plies": old["_max_plies"], "on_illegal": on_illegal}


def _learner(learner: _Fields) -> dict[str, Any]:
    old = vars(learner)
    return {
        "opponents": old["opponents"],
        "seat": "random" if old["_seat"] is None else old["_seat"],
        "shaping": old["shaping"],
        "mask_in_observation": old.get("_keys") or False,
        "forfeits_in_a_row": old.get("_forfeits_in_a_row", 0),
    }
