"""Training jobs: their logs, their benchmarks, and checks before they start."""
