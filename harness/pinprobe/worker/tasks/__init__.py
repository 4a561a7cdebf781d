"""One module or folder for each check: its request, its events, and the work."""
