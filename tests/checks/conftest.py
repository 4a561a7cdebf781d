from tests.checks.test_rows import stored  # noqa: F401
