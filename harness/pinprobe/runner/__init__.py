"""Take a matrix from its plan to its report, here or on other machines.

`pipeline` has the order of the stages. A `Job` takes one pair through its checks, the `scheduler`
says when, and `workers` runs their tasks. It knows no check by name.
"""
