"""The probes of the `ops` check: one table, and a way to run it on each kind of back end."""
