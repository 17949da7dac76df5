"""Every window, hold and interval of the rules and the routing, in seconds."""

from __future__ import annotations

from dataclasses import dataclass

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR


@dataclass(frozen=True)
class Timing:
    evaluation: float = 15
    slow_evaluation: float = 30
    state_evaluation: float = MINUTE

    rate_window: float = 2 * MINUTE
    storm_window: float = MINUTE
    # The "minute" of "drops in 3 of 5 minutes", and of a watchdog that keeps counting.
    rise_step: float = MINUTE
    depth_step: float = 30
    depth_window: float = 10 * MINUTE
    flap_window: float = 15 * MINUTE
    trend_window: float = DAY

    rollup_period: float = HOUR
    rollup_step: float = MINUTE
    rollup_evaluation: float = 20 * MINUTE

    storm_for: float = 30
    # Long enough for the storm behind it, if there is one, to fire first.
    turned_off_for: float = 2 * MINUTE
    depth_for: float = 3 * MINUTE
    state_for: float = 5 * MINUTE
    spreading_for: float = 10 * MINUTE
    traffic_for: float = 15 * MINUTE

    silence_hold: float = HOUR
    memory: float = DAY
    # How long Prometheus may be away without losing that memory.
    memory_gap: float = 15 * MINUTE

    cause_wait: float = 10
    symptom_wait: float = 90
    ticket_wait: float = 2 * MINUTE
    group_interval: float = 5 * MINUTE
    page_repeat: float = 4 * HOUR
    ticket_repeat: float = DAY

    @property
    def drop_window(self) -> float:
        return 5 * self.rise_step

    @classmethod
    def shortened(cls, poll_seconds: float) -> Timing:
        """For exporters that poll, and are scraped, every `poll_seconds`: any alert can fire within 30 polls."""
        polls = {
            "evaluation": 1,
            "slow_evaluation": 1,
            "state_evaluation": 2,
            "rate_window": 8,
            "storm_window": 5,
            "rise_step": 4,
            "depth_step": 1,
            "depth_window": 20,
            "flap_window": 20,
            "trend_window": 8,
            "rollup_period": 10,
            "rollup_step": 2,
            "rollup_evaluation": 5,
            "storm_for": 2,
            "turned_off_for": 8,
            "depth_for": 3,
            "state_for": 12,
            "spreading_for": 20,
            "traffic_for": 12,
            "silence_hold": 150,
            "memory_gap": 30,
            "cause_wait": 1,
            "symptom_wait": 8,
            "ticket_wait": 2,
            "group_interval": 5,
        }
        return cls(**{name: count * poll_seconds for name, count in polls.items()})


SHIPPED = Timing()


def duration(seconds: float) -> str:
    """As Prometheus and Alertmanager write it."""
    for unit, size in (("d", DAY), ("h", HOUR), ("m", MINUTE), ("s", 1)):
        if seconds >= size and seconds % size == 0:
            return f"{int(seconds // size)}{unit}"
    return f"{round(seconds * 1000)}ms"
