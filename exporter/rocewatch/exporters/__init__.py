"""Scheduling, deadlines, counter wraps, the cache and HTTP."""
