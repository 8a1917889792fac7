import pytest
from crossing import fit, study


@pytest.mark.parametrize("options", [{}, {"terms": ["t"], "adjust": "linear"}, {"fixed_effects": "unit"}])
@pytest.mark.parametrize("seed", range(3))
def test_a_covariate_that_copies_the_outcome_gives_a_flat_curve_and_no_small_p_value(seed, options):
    result = fit(study(3000, seed).eval("b = 3 * y + 100"), clusters=1, **options)
    effect, slope = result.contrast(0, 1).iloc[0], result.coefficients().query("term == 't'").iloc[0]
    assert abs(effect.estimate) < 1e-9 and effect.p_value > 0.9
    assert slope.lower < 0 < slope.upper
