"""The loop of each command, apart from where its tasks run."""
