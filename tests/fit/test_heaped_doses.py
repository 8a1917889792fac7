import numpy as np

import cldrf


def test_a_mass_keeps_its_own_mean_beside_heaps_that_have_another_level():
    rng = np.random.default_rng(0)
    t = rng.uniform(1, 20, 4000)
    heaped = rng.random(4000) < 0.4
    t[heaped] = np.ceil(t[heaped])
    t[:600] = 0
    y = 0.1 * t - 5 * (heaped & (t > 0)) + rng.normal(size=4000)
    found = cldrf.fit(outcome=y, dose=t, clusters=1).curves([0, 10.5])["estimate"]
    np.testing.assert_allclose(found, [y[:600].mean(), 1.05 - 5 * 0.4], atol=0.2)


def test_undeclared_families_that_share_a_dose_do_not_make_the_curve_wave():
    roughness = []
    for seed in range(10):
        rng = np.random.default_rng(seed)
        t, noise = rng.normal(size=(2, 300)).repeat(8, axis=1)
        curve = cldrf.fit(outcome=t + noise, dose=t, clusters=1).curves(np.linspace(-1.5, 1.5, 60))
        roughness.append(np.std(curve["estimate"] - curve["dose"]))
    assert np.mean(roughness) < 0.12  # Least squares on the 300 families gives about 0.04.
