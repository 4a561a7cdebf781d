"""Plan a run, and take it from the matrix to the report."""
