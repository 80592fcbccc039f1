import ir_measures
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from ir_measures import AP, Success
from scipy import stats

from cr_refiner.errors import InputError
from cr_refiner.evaluation.intervals import interval, mean_interval, paired_difference
from cr_refiner.evaluation.metrics import (
    abstains,
    abstention_threshold,
    average_precision_at,
    f1,
    positive_ranks,
    ranks_in,
    recall_at,
)


def test_metrics_agree_with_ir_measures_on_random_runs():
    random = np.random.default_rng(0)
    qrels, run, ours = {}, {}, {}
    for query in map(str, range(300)):
        positives = int(random.integers(1, 25))
        positive = np.arange(positives + 20) < positives
        scores = random.permutation(len(positive)).astype(float)
        qrels[query] = {f"d{i}": int(each) for i, each in enumerate(positive)}
        run[query] = {f"d{i}": score for i, score in enumerate(scores.tolist())}
        ranks = positive_ranks(positive, scores)
        ours[query] = {Success @ k: recall_at(ranks, k) for k in (1, 5, 10)}
        # The two definitions differ only in what they divide by.
        ours[query][AP @ 10] = average_precision_at(ranks, positives) * min(10, positives) / positives
    theirs = list(ir_measures.iter_calc(list(ours["0"]), qrels, run))
    assert len(theirs) == 1200
    for each in theirs:
        assert ours[each.query_id][each.measure] == pytest.approx(each.value)


@pytest.mark.parametrize(
    ("ranks", "positives", "by_hand"),
    [
        (range(1, 16), 15, 1.0),  # TREC gives 10/15.
        ([1, 3, 11], 12, (1 + 2 / 3) / 10),  # TREC divides by 12.
        ([2, 4], 2, (1 / 2 + 2 / 4) / 2),
        ([11], 1, 0.0),
        ([], 3, 0.0),
    ],
)
def test_average_precision_divides_as_circo_does(ranks, positives, by_hand):
    assert average_precision_at(np.array(ranks), positives) == pytest.approx(by_hand)


def test_a_tie_goes_against_the_positive_unless_a_second_score_breaks_it():
    positive = [True, False, False]
    assert positive_ranks(positive, [0.1 + 0.2, 0.3, 0.3]).tolist() == [3]
    assert positive_ranks(positive, [1, 1, 1], [5, 5, 4]).tolist() == [2]
    assert positive_ranks(positive, [2, 1, 1], [0, 5, 5]).tolist() == [1]


def test_a_nan_score_is_refused():
    with pytest.raises(InputError, match="NaN"):
        positive_ranks([True, False], [np.nan, 1])


def test_returning_a_positive_twice_earns_nothing():
    assert ranks_in(["a", "a", "x", "b"], {"a", "b"}).tolist() == [1, 4]


@given(st.lists(st.tuples(st.sampled_from([-np.inf, 0.0, 0.2, 0.5, 0.9]), st.booleans()), min_size=1, max_size=12))
def test_no_threshold_beats_the_one_chosen(cases):
    scores, zero = zip(*cases, strict=True)
    best = max(f1(abstains(scores, each), zero) for each in (-1, 0.1, 0.3, 0.7, 1))
    assert f1(abstains(scores, abstention_threshold(scores, zero)), zero) == pytest.approx(best)


def test_f1_is_the_harmonic_mean_of_precision_and_recall():
    estimate = interval(f1, [1, 1, 1, 0, 0, 0], [1, 1, 0, 1, 1, 0])
    assert estimate.value == pytest.approx(2 / (3 / 2 + 4 / 2))


def test_the_interval_agrees_with_scipy():
    values = np.random.default_rng(1).random(3_000) < 0.3
    theirs = stats.bootstrap((values,), np.mean, n_resamples=2_000, method="percentile", rng=0).confidence_interval
    ours = mean_interval(values)
    assert (ours.low, ours.high) == pytest.approx(tuple(theirs), abs=0.003)


def test_pairing_finds_a_small_steady_gain_that_separate_intervals_hide():
    before = np.random.default_rng(2).random(100)
    assert mean_interval(before + 0.01).low < mean_interval(before).high
    assert paired_difference(before + 0.01, before).excludes_zero
    assert not paired_difference(before, before).excludes_zero


@pytest.mark.parametrize("columns", [([], []), ([1, 0], [1])])
def test_a_difference_needs_the_same_cases_on_both_sides(columns):
    with pytest.raises(InputError, match="same cases"):
        paired_difference(*columns)
