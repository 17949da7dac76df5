"""Running a process, holding an SSH session, asking a server. No parsing."""
