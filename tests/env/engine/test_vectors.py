import numpy as np
import pytest
from numba import njit

from shkobba_env.engine.compiler.vectors import (
    at_least,
    counts,
    exp,
    loader,
    store,
    storer,
    total,
    where,
)

load, load_ten, store_ten = loader(16), loader(10, 16), storer(10)


@njit
def compute(numbers, sets, results):
    lanes = load(numbers, 0)
    store(results, 0, exp(lanes))
    store(results, 16, where(lanes > 1, 2 / lanes, 3 - lanes * 0.5))
    store(results, 32, counts(load(sets, 0) & 0xFF00FF00FF))
    return total(lanes), load(sets, 0) & 4 != 0


def test_vectors_compute_what_numpy_does():
    generator = np.random.default_rng(0)
    numbers = np.float32([-200, 200, *generator.uniform(-80, 80, 14)])
    sets, results = generator.integers(2**40, size=16), np.empty((3, 16), dtype=np.float32)
    summed, bits = compute(numbers, sets, results)
    assert results[0] == pytest.approx(np.exp(numbers.clip(-80, 80)), rel=1e-5, abs=0)
    assert results[1] == pytest.approx(np.where(numbers > 1, 2 / numbers, 3 - numbers / 2))
    assert results[2].tolist() == np.bitwise_count(sets & 0xFF00FF00FF).tolist()
    assert summed == pytest.approx(numbers.sum(), abs=1e-3)
    assert bits == sum(1 << lane for lane in range(16) if sets[lane] & 4)


@njit
def compute_on_ten(numbers, results):
    lanes = load_ten(numbers, 1)
    store(results, 0, lanes)
    store_ten(results, 16, at_least(lanes, 4))
    return lanes < 3, lanes == 5


def test_a_short_load_is_followed_by_zeros_and_a_short_store_leaves_the_rest():
    results = np.full((2, 16), -1, dtype=np.float32)
    below, equal = compute_on_ten(np.arange(16, dtype=np.float32), results)
    assert results[0].tolist() == [*range(1, 11), *[0] * 6]
    assert results[1].tolist() == [4, 4, 4, *range(4, 11), *[-1] * 6]
    assert (below, equal) == (0b1111_1100_0000_0011, 0b1_0000)
