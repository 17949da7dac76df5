"""The whole stack on a healthy fabric, under faults at random: `make soak`."""
