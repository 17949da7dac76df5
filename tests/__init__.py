"""A regular package, or the `tests` that TextFSM installs would shadow this folder."""
