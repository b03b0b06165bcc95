"""One seed, and an independent stream of random numbers for each use of it."""

from enum import IntEnum

import numpy as np


class Stream(IntEnum):
    TASKS = 0
    WEIGHTS = 1
    EPISODES = 2
    BATCHES = 3
    FOLDS = 4
    DIRECTIONS = 5

    def generator(self, seed: int) -> np.random.Generator:
        return np.random.default_rng([seed, self])


def resolve_seed(random_state: int | None) -> int:
    """`None` asks for a new seed."""
    return int(np.random.default_rng().integers(1 << 32)) if random_state is None else random_state
