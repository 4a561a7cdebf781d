from tests.report.test_rows import stored  # noqa: F401
