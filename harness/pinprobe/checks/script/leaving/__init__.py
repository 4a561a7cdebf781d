"""Compare and judge what a script leaves: its text, files, branches and exit."""
