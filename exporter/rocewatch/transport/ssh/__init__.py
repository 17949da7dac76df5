"""Read-only terminal sessions over SSH."""
