from tests.environments.index.fixtures import cache, index, no_settings, start_index  # noqa: F401
