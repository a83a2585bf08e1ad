import pytest

from tests.callers import _caller_ends_with_the_test  # noqa: F401


@pytest.fixture
def small_pages(monkeypatch):
    monkeypatch.setattr("roadmesh.store.watchlists.pages.PAGE_ENTRIES", 4)


@pytest.fixture
def clock(monkeypatch):
    """A list whose one item is the time that watchlists see."""
    now = [1_800_000_000_000]
    modules = ("index", "editing", "expiry", "importing", "service", "sheet")
    for module in ("store.watchlists.drafts", *(f"watch.lists.{name}" for name in modules)):
        monkeypatch.setattr(f"roadmesh.{module}.now_ms", lambda: now[0])
    return now
