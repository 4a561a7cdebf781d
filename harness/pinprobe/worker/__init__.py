"""Runs inside each pair's environment, and measures; the harness judges.

These files must work on Python 3.7 with the standard library and NumPy, and import nothing from the
rest of pinprobe. Only `backends/` imports a framework, so the harness can import any task.
"""
