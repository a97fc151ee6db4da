"""The pictures show the fit's own numbers."""

from io import BytesIO

import numpy as np
import pytest

from rparity.methods import grm, grm_change

pytestmark = pytest.mark.filterwarnings("ignore::rparity.methods.StatisticalWarning")


def test_item_curves_add_up_to_one_whatever_the_item_is_called(pilot):
    figures = grm(pilot.rename(columns={"q3_12": r"$\x$"}), formula="~ income + dmft_12").figures()
    assert list(figures) == ["Item curves", "Effects"]
    curves = figures["Item curves"].axes[0].lines
    np.testing.assert_allclose(sum(curve.get_ydata() for curve in curves), 1)
    figures["Item curves"].savefig(BytesIO(), dpi=20)


def test_a_longitudinal_fit_draws_its_drifts_and_its_slowest_chains(study):
    before, after = ([f"{item}_{age}" for item in ("q3", "g1", "g2", "g3")] for age in (12, 15))
    options = {"drifting": ["q3_12"], "formula": "~ sex", "draws": 50, "warmup": 20, "chains": 2}
    fit = grm_change(study.iloc[:150], items=before, followup=after, **options)
    figures = fit.figures()
    assert list(figures) == ["Drift", "Effects", "Item curves", "Traces"]
    interval = figures["Drift"].axes[1].lines[1].get_xdata()
    assert list(interval) == list(fit.drift.loc[("q3_12", "b1"), ["lower", "upper"]])
    slowest = fit.draws[fit.posterior["ess_bulk"].idxmin()]
    np.testing.assert_array_equal(figures["Traces"].axes[0].lines[1].get_ydata(), slowest.loc[2])
    assert "q3_12: b1" in repr(fit)
