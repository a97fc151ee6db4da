import numpy as np
import pandas as pd
import pingouin as pg
from scipy import stats
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats import contingency_tables, weightstats
from statsmodels.stats.inter_rater import cohens_kappa

RATINGS = np.array([[20, 5, 1], [3, 15, 4], [2, 6, 12]])


def test_statsmodels_t_tests_agree(cars, agreeing):
    weighted = weightstats.DescrStatsW(cars.mpg, weights=cars.carb)

    def analysis():
        weightstats.ttest_ind(cars.mpg, cars.qsec, "larger", value=1)
        weighted.ttest_mean(20)
        weightstats.CompareMeans(weighted, weightstats.DescrStatsW(cars.qsec)).ttest_ind(
            usevar="unequal"
        )

    agreeing(analysis, 3)


def test_pingouins_tests_agree(births, cars, agreeing):
    long = cars.reset_index(drop=True).melt(value_vars=["gear", "carb", "cyl"], ignore_index=False)

    def analysis():
        pg.ttest(cars.mpg, cars.qsec)
        pg.ttest(cars.mpg[:20], cars.qsec, confidence=0.9)
        pg.ttest(cars.mpg, cars.qsec, paired=True, alternative="greater")
        pg.ttest(cars.mpg, 20)
        pg.mwu(cars.mpg, cars.qsec)
        pg.wilcoxon(cars.gear, cars.carb)
        pg.corr(births.age, births.bwt)
        pg.corr(births.age, births.bwt, method="spearman", alternative="less")
        pg.kruskal(births, "bwt", "race")
        pg.friedman(long.reset_index(), "value", "variable", "index")

    agreeing(analysis, 10)


def test_tests_of_tables_agree(births, agreeing):
    def analysis():
        stats.chi2_contingency(pd.crosstab(births.low, births.smoke))
        stats.chi2_contingency(np.arange(1, 25).reshape(12, 2))
        stats.chisquare([18, 22, 10], [20, 20, 10])
        contingency_tables.Table([[5, 0], [7, 9]]).test_nominal_association()
        contingency_tables.SquareTable(RATINGS).symmetry()
        contingency_tables.mcnemar([[9, 4], [12, 7]])
        contingency_tables.mcnemar([[9, 4], [4, 7]], exact=False)
        cohens_kappa(RATINGS)
        cohens_kappa(RATINGS, wt="linear")
        cohen_kappa_score(births.ptl, births.ftv, weights="quadratic", sample_weight=births.race)

    shifted = agreeing(analysis, 10)[3]
    assert "0.5 in each empty cell" in shifted.notes[0]


def test_an_ordered_scale_that_scikit_learn_sorts_by_alphabet_differs(cars, outcome):
    scale = ["low", "middle", "high"]
    first, second = (pd.qcut(cars[name], 3, scale) for name in ("wt", "hp"))
    assert outcome(lambda: cohen_kappa_score(first, second, weights="linear")).verdict == "differ"


def test_the_digits_that_statsmodels_loses_from_a_small_p_value_are_negligible(outcome):
    table = contingency_tables.Table([[95, 40], [40, 97]])
    report = outcome(table.test_nominal_association)
    assert report.severity == "negligible", report
    assert "1 - cdf" in report.causes[0].text
