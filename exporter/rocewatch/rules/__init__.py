"""Builds the Prometheus rules and the Alertmanager configuration."""
