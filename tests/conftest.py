import pytest


@pytest.fixture(autouse=True, scope="session")
def empty_cache(tmp_path_factory):
    """Every run derives its formulas afresh, and leaves the user's cache alone."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield
