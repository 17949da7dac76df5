"""What Open MPI, Hyper MPI and UCX print."""

from rocewatch.jobs.logs.signature import Signature

SIGNATURES = [
    Signature(
        "mca-component-missing",
        "A requested component was not found",
        r"Host: (?P<host>\S+) Framework: (?P<framework>\S+) Component: (?P<component>\S+)",
        detail="It is {component}, of the framework {framework}.",
        after=12,
    ),
]
