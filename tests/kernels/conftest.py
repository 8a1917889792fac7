import numpy as np
import numpy_twin as twin
import pytest

from cldrf.core import Arrays
from cldrf.data.sample import Column

# Powers of two, so that a point mass is the same number on both scales.
SCALING = {
    "outcome": {"centre": 4.0, "scale": 2.0},
    "dose": {"centre": -1.0, "scale": 0.5},
    "covariates": [
        {"source": 2, "standardisation": {"centre": 10.0, "scale": 3.0}},
        {"source": 0, "standardisation": {"centre": 0.25, "scale": 0.5}},
    ],
    "weight": 0.5,
}


class Rows:
    """Random rows, as the core reads them and as the twins do. They have weights, a point mass and an unused column."""

    def __init__(self, core, n):
        rng = np.random.default_rng(n)
        y, t, x, unused = rng.uniform(-1.5, 1.5, (4, n))
        y, t, x = 4 + 2 * np.where(rng.random(n) < 0.1, 0.5, y), t / 2 - 1, 10 + 3 * x
        codes, weights = rng.integers(4, size=n).astype(float), rng.uniform(0.5, 4, n)
        self.core, self.rng, self.weights = core, rng, weights * SCALING["weight"]
        self.labels, self.state = rng.integers(3, size=n, dtype=np.int32), rng.integers(3, size=n, dtype=np.uint8)
        covariates = (Column(codes, 2), Column(unused), Column(x))
        self.arrays = Arrays(n, y, t, covariates, weights, self.labels, state=self.state)
        self.variables = twin.standardised(y, t, [codes == 2, unused, x], SCALING)
        self.outcome, self.dose, *others = self.variables.values()
        self.dose_design = np.column_stack([np.ones(n), *others])

    def sum(self, name, threads=1, **fields):
        return self.core.sum_pass(name, fields, self.arrays, SCALING, threads)

    def dose_models(self, count):
        return [
            {"coefficients": self.rng.normal(0, 0.3, 3), "log_spread": self.rng.normal(0, 0.2)} for _ in range(count)
        ]

    def gps(self, model):
        spread = np.exp(model["log_spread"])
        return twin.NOISES["gaussian"].pdf((self.dose - self.dose_design @ model["coefficients"]) / spread) / spread

    def outcome_design(self, terms, gps):
        return twin.design(terms, self.variables | {twin.GPS: gps})

    def assert_gram(self, summed, columns, shares=1):
        """The core fills only the lower triangle."""
        expected = twin.gram(np.column_stack(columns), self.weights * shares)
        self.assert_sum(np.tril(summed), np.tril(expected))

    def assert_sum(self, summed, expected):
        np.testing.assert_allclose(np.squeeze(summed), np.squeeze(expected), rtol=1e-9, atol=1e-11 * self.arrays.rows)


@pytest.fixture(params=[1, 256, 1003], ids="{} rows".format)
def rows(core, request):
    """Less than a block, exactly one, and several with a ragged end."""
    return Rows(core, request.param)


@pytest.fixture
def many_rows(core):
    """Enough to be cut into tasks."""
    return Rows(core, 100_003)
