"""The tasks of `diagnose`: record what a workload does, and run small cases cut from it."""
