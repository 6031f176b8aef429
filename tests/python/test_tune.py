import copy
import math
import pickle
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import agmen
from agmen.tuning import Estimate, Search

BOUNDS = {"x": (-5, 5), "y": (0, 1000), "z": (2, 3)}


def miss(values):
    """Least at (1, 700, 2), the last on a bound."""
    return (values["x"] - 1) ** 2 + (values["y"] / 100 - 7) ** 2 + values["z"] - 2


def noisy_miss(values, seed):
    return miss(values) + np.random.default_rng(seed).normal()


def fit(objective=noisy_miss, **options):
    return agmen.tune(objective, BOUNDS, **{"minimize": True, "generations": 8, **options})


def test_finds_the_optimum_of_badly_scaled_parameters():
    result = fit(miss, generations=60)
    assert result.values == pytest.approx({"x": 1, "y": 700, "z": 2}, rel=0.01)
    assert result.score == Estimate(*[miss(result.values)] * 3, 1)


def test_maximises_one_parameter():
    result = agmen.tune(lambda values: -abs(values["a"] - 3), {"a": (0, 4)}, generations=30)
    assert result.values["a"] == pytest.approx(3, abs=0.01)


def test_an_objective_may_name_types_that_only_a_type_checker_imports():
    def annotated(values: Missing, seed: int):  # noqa: F821
        return noisy_miss(values, seed)

    assert fit(annotated).values == fit().values


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))])
def test_a_copy_of_a_search_goes_on_alike_and_apart(duplicate):
    original = Search(BOUNDS)
    twin = duplicate(original)
    for _ in range(3):
        assert twin.ask() == original.ask()
        for search in (twin, original):
            search.tell([miss(values) for values in search.ask()])


def test_a_flat_objective_runs_to_the_end_within_bounds():
    result = agmen.tune(lambda values: 0, BOUNDS, generations=100)
    assert all(low <= result.values[name] <= high for name, (low, high) in BOUNDS.items())


def test_candidates_share_seeds_and_the_final_score_has_new_ones():
    seeds = []
    result = fit(lambda values, seed: seeds.append(seed) or seed % 7, population=5, final_trials=6)
    searched, final = np.reshape(seeds[:40], (8, 5)), seeds[40:]
    assert (searched == searched[:, :1]).all()
    assert len({*searched[:, 0], *final}) == 8 + 6
    assert result.score.mean == pytest.approx(np.mean(np.array(final) % 7))


def test_the_interval_matches_scipy():
    from scipy import stats

    samples = [1.0, 4.0, 2.5, 3.0, 9.0]
    estimate = Estimate.of(samples)
    expected = stats.ttest_1samp(samples, 0).confidence_interval()
    assert (estimate.low, estimate.high) == pytest.approx(expected)


def test_the_seed_alone_decides_the_result():
    before = np.random.get_state()[1].copy()  # noqa: NPY002
    with ThreadPoolExecutor(3) as executor:
        assert fit().values == fit(executor=executor).values != fit(seed=1).values
    assert (np.random.get_state()[1] == before).all()  # noqa: NPY002


def test_an_interrupted_run_resumes_to_the_same_result(tmp_path):
    calls = []

    def interrupted(values, seed):
        calls.append(seed)
        if len(calls) == 30:
            raise KeyboardInterrupt
        return noisy_miss(values, seed)

    with pytest.raises(KeyboardInterrupt):
        fit(interrupted, population=6, checkpoint=tmp_path / "run")
    resumed, whole = fit(interrupted, population=6, checkpoint=tmp_path / "run"), fit(population=6)
    assert (resumed.values, resumed.score) == (whole.values, whole.score)
    assert len(calls) == 30 + 4 * 6 + 10


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[:-9], "truncated or altered"),
        (lambda data: data.replace(b'"seed": 0', b'"seed": 1'), "truncated or altered"),
        (lambda data: data.replace(b"checkpoint 1", b"checkpoint 2"), "format version"),
        (lambda data: b"my notes", "not a tuning checkpoint"),
    ],
)
def test_a_damaged_checkpoint_is_refused_and_kept(tmp_path, damage, message):
    path = tmp_path / "run"
    fit(generations=1, checkpoint=path)
    path.write_bytes(damaged := damage(path.read_bytes()))
    with pytest.raises(ValueError, match=message):
        fit(checkpoint=path)
    assert path.read_bytes() == damaged


def test_a_checkpoint_of_another_search_is_refused(tmp_path):
    fit(generations=1, checkpoint=tmp_path / "run")
    with pytest.raises(ValueError, match="differs in seed"):
        fit(seed=5, checkpoint=tmp_path / "run")


def test_a_version_1_checkpoint_opens():
    search = Search(BOUNDS, population=4, minimize=True)
    search.restore(Path(__file__).parent / "fixtures" / "search-v1.checkpoint")
    assert search.generation == 2
    assert len(search.ask()) == 4


def test_bad_scores_change_nothing():
    search = Search(BOUNDS, population=4)
    with pytest.raises(ValueError, match="ask first"):
        search.tell([0] * 4)
    asked = search.ask()
    with pytest.raises(ValueError, match="finite, got nan"):
        search.tell([0, math.nan, 0, 0])
    with pytest.raises(ValueError, match="shape"):
        search.tell([0])
    assert (search.ask(), search.generation) == (asked, 0)


@pytest.mark.parametrize(
    ("parameters", "options", "message"),
    [
        ({}, {}, "parameters must map"),
        ({"a": (1, 1)}, {}, "'a' needs"),
        ({"a": (0, math.inf)}, {}, "'a' needs"),
        ({"a": 3}, {}, "'a' needs"),
        ({"a": (0, 1)}, {"start": {"a": 2}}, "start of a"),
        ({"a": (0, 1)}, {"start": {"b": 0}}, "start names 'b'"),
        ({"a": (0, 1)}, {"population": 1}, "population"),
        ({"a": (0, 1)}, {"generations": 2.5}, "generations"),
        ({"a": (0, 1)}, {"seed": 0.5}, "seed"),
    ],
)
def test_bad_arguments_are_named(parameters, options, message):
    with pytest.raises(ValueError, match=message):
        agmen.tune(lambda values: 0, parameters, **options)


def test_a_result_saves_as_toml_whatever_its_names(tmp_path):
    result = agmen.tune(lambda values: 0, {'a "b"\n': (0, 1), "é.c": (0, 1)}, generations=1)
    result.save(tmp_path / "best.toml")
    assert tomllib.loads((tmp_path / "best.toml").read_text("utf-8")) == result.values
