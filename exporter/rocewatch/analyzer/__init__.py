"""Triage, run continuously: what is open, and how it is served."""
