"""The output of nccl-tests, hccl_test, the OSU benchmarks and perftest."""

from rocewatch.jobs.benchmarks.baseline import load_baseline
from rocewatch.jobs.benchmarks.model import Baseline, Benchmark
from rocewatch.jobs.benchmarks.nccl_json import read_json
from rocewatch.jobs.benchmarks.reader import TRIGGERS, BenchmarkReader

__all__ = ["TRIGGERS", "Baseline", "Benchmark", "BenchmarkReader", "load_baseline", "read_json"]
