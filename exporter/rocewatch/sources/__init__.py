"""Where a window of series comes from: Prometheus, the exporters themselves, or snapshots."""
