"""Everything that seeded environments return, as a digest. It uses only public names."""

import hashlib
import random

import numpy as np

import sternhalma as sh

ILLEGAL_SHARE = 0.02


def exactly(value):
    """A value with its types, shapes and every bit of its numbers."""
    if isinstance(value, np.ndarray):
        cells = exactly(value.tolist()) if value.dtype == object else value.tobytes()
        return value.dtype.name, value.shape, cells
    if isinstance(value, dict):
        return [(key, exactly(item)) for key, item in value.items()]
    if isinstance(value, list | tuple):
        return [exactly(item) for item in value]
    return type(value).__name__, str(value)


def choose(positions, draws):
    """Greedy actions, and now and then any action at all."""
    actions = sh.Batch.from_positions(positions, seed=0).sample("greedy").tolist()
    return [int(draws.random() * 1211) if draws.random() < ILLEGAL_SHARE else a for a in actions]


def step_single(env, draws):
    step = env.step(*choose([env.game.position], draws))
    record = sh.records.dumps([env.game]) if any(step[2:4]) else ""
    return step, record, any(step[2:4]) and env.reset()


def step_vector(envs, draws):
    step = envs.step(choose([envs.position(game) for game in range(envs.num_envs)], draws))
    ended, resets = step[2] | step[3], []
    if envs.metadata["autoreset_mode"].value == "Disabled":
        # One at a time, so that the other finished games are seen while they wait.
        masks = np.eye(envs.num_envs, dtype=bool)[ended]
        resets = [envs.reset(options={"reset_mask": mask}) for mask in masks]
    return step, resets


def step_aec(env, draws):
    last, views = env.last(), [env.observe(agent) for agent in env.possible_agents]
    env.step(None if env.game.is_over else choose([env.game.position], draws)[0])
    seen = exactly([last, views, env.state(), env.rewards, env.agent_selection, repr(env.game)])
    if not env.agents:
        env.reset()
    return seen


def digest(env, steps, first=None):
    """The digest of `first` and of some more steps."""
    step = {
        sh.envs.ChineseCheckersEnv: step_single,
        sh.envs.ChineseCheckersVectorEnv: step_vector,
        sh.envs.ChineseCheckersAECEnv: step_aec,
    }[type(env)]
    draws = random.Random(1)
    seen = [exactly(first), *(exactly(step(env, draws)) for _ in range(steps))]
    return hashlib.sha256(repr(seen).encode()).hexdigest()[:16]
