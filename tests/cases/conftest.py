from tests.video.conftest import _caller_ends_with_the_test, film, site  # noqa: F401
