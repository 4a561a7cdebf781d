"""Errors, files, processes, and what differs by operating system."""
