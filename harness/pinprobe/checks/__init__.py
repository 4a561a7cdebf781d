"""One folder for each check, and the registry."""
