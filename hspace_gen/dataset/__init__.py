"""Writing and reading shards. Needs neither OpenGL nor Ray."""
