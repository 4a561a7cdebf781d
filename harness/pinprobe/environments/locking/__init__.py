"""Lock a project's own packages: as it has them, and beside a pair's pins."""
