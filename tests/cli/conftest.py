from tests.report.real_run import ran, report  # noqa: F401
