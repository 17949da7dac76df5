"""After a reboot, or a move to another machine, the collector's clock is years away."""

from rocewatch.triage.window import rate
from tests.rules.cases import storm
from tests.rules.series import Fabric

YEARS = 1e8


def test_triage_leaves_out_the_interval_with_the_jump():
    samples = [(0, 0), (30, 300), (60, 600), (90, 900)]
    for jump in (YEARS, -YEARS):
        assert rate(samples, {0: 5e9, 30: 5e9 + 30, 60: 5e9 + jump, 90: 5e9 + jump + 30}, ()) == 10


def test_recorded_rates_are_true_or_absent_a_storm_stays_and_a_reboot_raises_nothing(check):
    moved, rebooted = Fabric(minutes=12, site="a").storm(), Fabric(minutes=12, site="b")
    for role, jump in (("host", YEARS), ("switch", -YEARS)):
        moved.rewrite(lambda minute, value, jump=jump: value + jump * (minute >= 6), "collector_clock", role=role)
    for (name, labels), values in rebooted.series.items():
        if ("device", "leaf-1") in labels and name.endswith("_total") and "clock" not in name:
            values[12:] = [value - values[12] for value in values[12:]]
    rebooted.silence(4, 6, device="leaf-1")
    rebooted.gauge("device_up", "leaf-1", None, lambda minute: int(not 4 <= minute < 6))
    rates = 'roce:pfc_sent_frames:rate{port!="npu0", site="%s"}[8m]'
    bounds = [
        {"expr": f"round({expr})", "eval_time": "12m", "exp_samples": [{"labels": "{}", "value": 40}]}
        for expr in (f"min(min_over_time({rates % 'a'}))", *(f"max(max_over_time({rates % site}))" for site in "ab"))
    ]
    check({minute: [storm(site="a")] for minute in range(5, 13)}, moved, rebooted, also=bounds)
