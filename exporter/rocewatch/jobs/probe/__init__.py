"""`rocewatch probe`: run a benchmark between pairs of hosts, and find the slow or broken ones."""
