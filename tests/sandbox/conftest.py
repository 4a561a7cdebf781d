from tests.sandbox.server import server  # noqa: F401
from tests.sandbox.user import user  # noqa: F401
