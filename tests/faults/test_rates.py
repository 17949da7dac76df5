"""After a reboot, or a move to another machine, the collector's clock is years away."""

from rocewatch.triage.window import rate
from tests.rules.cases import storm
from tests.rules.series import Fabric

YEARS = 1e8


def test_triage_leaves_out_the_interval_with_the_jump():
    samples = [(0, 0), (30, 300), (60, 600), (90, 900)]
    for jump in (YEARS, -YEARS):
        assert rate(samples, {0: 5e9, 30: 5e9 + 30, 60: 5e9 + jump, 90: 5e9 + jump + 30}, ()) == 10


def test_recorded_rates_are_true_or_absent_and_a_storm_stays_one_page(check):
    fabric = Fabric(minutes=12).storm()
    for role, jump in (("host", YEARS), ("switch", -YEARS)):
        fabric.rewrite(lambda minute, value, jump=jump: value + jump * (minute >= 6), "collector_clock", role=role)
    rates = 'roce:pfc_sent_frames:rate{port!="npu0"}[8m]'
    bounds = [
        {
            "expr": f"round({end}({end}_over_time({rates})))",
            "eval_time": "12m",
            "exp_samples": [{"labels": "{}", "value": 40}],
        }
        for end in ("min", "max")
    ]
    check({minute: [storm()] for minute in range(5, 13)}, fabric, also=bounds)


def test_a_reboot_of_a_healthy_switch_raises_nothing(check):
    fabric = Fabric(minutes=14)
    for (name, labels), values in fabric.series.items():
        if ("device", "leaf-1") in labels and name.endswith("_total") and "clock" not in name:
            values[12:] = [value - values[12] for value in values[12:]]
    fabric.silence(4, 6, device="leaf-1")
    fabric.gauge("device_up", "leaf-1", None, lambda minute: int(not 4 <= minute < 6))
    check({minute: [] for minute in range(4, 15)}, fabric)
