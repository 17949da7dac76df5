"""Raw device output for a bug report: gathered, made anonymous, stored and replayed."""

HINT = "to report it, attach the archive that `rocewatch capture` saves"
