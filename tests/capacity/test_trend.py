import random

import pytest

from rocewatch.capacity.regression import t_exceeded
from rocewatch.capacity.trend import forecast

TODAY = 20000


def outlooks(shape, runs=100, days=90, noise=0.02, likeness=0.5, links=1):
    source = random.Random(2)
    for _ in range(runs):
        error, load = 0, {}
        for day in range(-days, 0):
            error = likeness * error + source.gauss(0, noise * (1 - likeness**2) ** 0.5)
            load[TODAY + day] = shape(day) + error - 0.2 * (day % 7 < 2)
        yield forecast(load, TODAY, 0.8, links)


@pytest.mark.parametrize(("chance", "freedom", "t"), [(0.025, 3, 3.182), (0.025, 10, 2.228), (0.001, 5, 5.893)])
def test_student_matches_the_tables(chance, freedom, t):
    assert t_exceeded(chance, freedom) == pytest.approx(t, abs=0.005)


def test_band_holds_the_true_date():
    dated = [each for each in outlooks(lambda day: 0.6 + day / 300) if each.day]
    assert len(dated) >= 90
    assert sum(each.earliest <= TODAY + 60 <= each.latest for each in dated) >= 0.95 * len(dated)
    growth = [each.line.weekly_growth for each in dated]
    assert sum(low < 7 / 300 < high for low, _, high in growth) >= 0.93 * len(dated)
    assert sum(abs(each.day - TODAY - 60) <= 14 for each in dated) >= 0.8 * len(dated)


@pytest.mark.parametrize(
    ("shape", "options"),
    [
        (lambda day: 0.7, {}),
        (lambda day: 0.7, {"noise": 0}),
        (lambda day: 0.6, {"noise": 0.08, "likeness": 0.9}),
        (lambda day: 0.5 - day / 400, {}),
        (lambda day: 0.4 + 0.3 * (day > -45), {}),
        (lambda day: 0.4 + 0.3 * (day > -10), {}),
        (lambda day: 0.7 + min(day + 40, 0) / 150, {}),
        (lambda day: 0.4 + 0.35 * (day == -2), {}),
    ],
    ids=["flat", "constant", "wandering", "falling", "step", "late step", "levelled off", "spike"],
)
def test_no_date_without_a_trend(shape, options):
    assert sum(bool(each.day) for each in outlooks(shape, **options)) <= 1


def test_growth_too_noisy_for_a_date_is_not_called_none():
    found = [each.outlook for each in outlooks(lambda day: 0.6 + day / 300, noise=0.05, links=16384)]
    assert found.count("unsteady") > 10 > found.count("no-growth")


def test_reasons():
    steady = {TODAY + day: 0.6 + day / 300 for day in range(-400, 0)}

    def reason(kept, limit=0.8):
        return forecast({day: value for day, value in steady.items() if kept(day - TODAY)}, TODAY, limit).outlook

    assert reason(lambda day: True) == "runs-out"
    assert reason(lambda day: day >= -55) == reason(lambda day: False) == "short-history"
    assert reason(lambda day: day < -10) == reason(lambda day: day % 2) == "low-coverage"
    assert reason(lambda day: day >= -60, limit=1.3) == "beyond-horizon"


def test_recent_growth_is_found_after_a_flat_year():
    found = forecast({TODAY + day: 0.6 + max(day, -95) / 300 for day in range(-400, 0)}, TODAY, 0.8)
    assert found.day == pytest.approx(TODAY + 60, abs=1)
