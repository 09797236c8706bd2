"""Thurstone scales by statsmodels, with a bootstrap over participants: `thurstone.py PAIRS.csv RESAMPLINGS`.

Prints the seconds that the resamplings took, and the pooled scores.
"""

import json
import sys
import time

import numpy as np
import pandas as pd
import statsmodels.api as sm

JOD = 1.4826


def scale(wins: np.ndarray) -> np.ndarray:
    """Probit regression on columns of 1 and -1, with one row for each pair."""
    first, second = np.triu_indices(len(wins), 1)
    design = np.eye(len(wins))[first] - np.eye(len(wins))[second]
    counts = np.column_stack([wins[first, second], wins[second, first]])
    is_compared = counts.sum(axis=1) > 0
    family = sm.families.Binomial(sm.families.links.Probit())
    scores = JOD * np.append(0, sm.GLM(counts[is_compared], design[is_compared, 1:], family).fit().params)
    return scores - scores.mean()


def main() -> None:
    table = pd.read_csv(sys.argv[1])
    names = sorted(set(table.a) | set(table.b))
    loser = table.b.where(table.chosen == table.a, table.a)
    indices = [table.participant.factorize()[0], table.scene.factorize()[0]]
    indices += [pd.Categorical(column, names).codes for column in (table.chosen, loser)]
    wins = np.zeros([index.max() + 1 for index in indices])
    np.add.at(wins, tuple(indices), 1)
    random = np.random.default_rng(0)
    start = time.perf_counter()
    for _ in range(int(sys.argv[2])):
        by_scene = wins[random.integers(len(wins), size=len(wins))].sum(axis=0)
        for matrix in [by_scene.sum(axis=0), *by_scene]:
            scale(matrix)
    seconds = time.perf_counter() - start
    print(json.dumps({"seconds": seconds, "scores": scale(wins.sum(axis=(0, 1))).tolist()}))


main()
