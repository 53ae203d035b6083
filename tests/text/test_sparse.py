"""Both ways to multiply a sparse matrix agree with the dense product."""

import numpy as np
import pytest

from wrapind.text.sparse import Ones


@pytest.mark.parametrize("is_small", [True, False])
@pytest.mark.parametrize("seed", range(10))
def test_products_are_the_dense_ones(seed, is_small):
    random = np.random.default_rng(seed)
    per_row = random.integers(0, 4, 12)
    columns = random.integers(0, 7, per_row.sum())
    dense = np.zeros((12, 7), np.float32)
    np.add.at(dense, (np.repeat(np.arange(12), per_row), columns), 1)
    rows_kept, columns_kept = random.random(12) < 0.7, random.random(7) < 0.7
    part = Ones.of_rows(columns, per_row, 7, is_small).part(rows_kept, columns_kept)
    dense = dense[rows_kept][:, columns_kept]
    for outputs in [(), (3,)]:
        right, left = (random.random((size, *outputs), np.float32) for size in dense.shape[::-1])
        np.testing.assert_allclose(part.times(right), dense @ right, rtol=1e-5)
        np.testing.assert_allclose(part.transposed_times(left), dense.T @ left, rtol=1e-5)
