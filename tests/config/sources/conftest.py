from tests.upgrade.conftest import cache, index, no_settings, small, start_index  # noqa: F401
