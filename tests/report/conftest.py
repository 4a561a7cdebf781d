from tests.report.real_run import ran, report  # noqa: F401
from tests.report.test_rows import stored  # noqa: F401
