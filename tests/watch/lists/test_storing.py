import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.rpc.local import act_as_local_user
from roadmesh.store.watchlists import drafts
from roadmesh.store.watchlists.heads import Heads
from roadmesh.watch.lists.editing import Editor
from tests.stores import STORE_FIXTURES, each_store
from tests.watch.lists.filling import entry, fill

pytest_plugins = STORE_FIXTURES
pytestmark = pytest.mark.usefixtures("small_pages")

KEYS = [f"K{number:02}" for number in range(20)]


class Killed(BaseException):
    """No handler of the product's runs."""


def keys(store):
    return [one.key for one in Heads(store.shelves).entries("stolen")]


@pytest.fixture
def pages(store, monkeypatch):
    """Gives the ids of the pages that exist, and those that the list's head has."""
    written, put, heads = [], Heads.put_page, Heads(store.shelves)
    monkeypatch.setattr(Heads, "put_page", lambda self, id, page: (written.append(id), put(self, id, page)))
    return lambda: ({*filter(heads.page, written)}, {page.id for page in heads.get("stolen").pages})


@each_store
def test_changes_leave_what_a_dictionary_would_hold_and_no_spare_page(store, pages):
    act_as_local_user()
    draw, model, editor = random.Random(2), {}, Editor(store)
    for step in range(1, 16):
        added = [entry(key, draw.choice("xy"), expires_ms=2**42 - step) for key in draw.sample(KEYS, 6)]
        removed, replace = set(draw.sample(KEYS, 5)), step == 8
        model = {same: one for same, one in model.items() if not replace and one.key not in removed}
        model |= {one[:3]: one for one in added}
        assert editor.put("stolen", added, replace, removed).entries == len(model)
        assert list(Heads(store.shelves).entries("stolen")) == sorted(model.values())
    existing, listed = pages()
    assert existing == listed and len(listed) > 2
    editor.remove("Stolen")
    assert (pages(), Heads(store.shelves).stored()) == ((set(), set()), {})


@each_store
@pytest.mark.parametrize("replace", [False, True])
@pytest.mark.parametrize("fault", [UnavailableError, Killed])
def test_import_that_is_cut_short_changes_nothing_and_is_cleared(store, pages, clock, replace, fault):
    fill(store, "stolen", KEYS[::2])
    put, room = Heads.put_page, [2]

    def failing(self, id, page):
        if not room[0]:
            raise fault
        room[0] -= 1
        put(self, id, page)

    with pytest.MonkeyPatch.context() as patch, pytest.raises(fault):
        patch.setattr(Heads, "put_page", failing)
        fill(store, "stolen", KEYS, replace=replace)
    assert keys(store) == KEYS[::2]
    clock[0] += drafts.ABANDONED_AFTER_MS + 1
    drafts.tidy(Heads(store.shelves))
    existing, listed = pages()
    assert existing == listed


@each_store
def test_changes_made_together_are_all_kept(store, pages):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda start: fill(store, "stolen", KEYS[start::4]), range(4)))
    existing, listed = pages()
    assert (keys(store), existing) == (KEYS, listed)


@each_store
def test_expired_entries_are_deleted(store, clock):
    fill(store, "stolen", [entry(key, expires_ms=clock[0] + 1 + at % 2) for at, key in enumerate(KEYS)])
    clock[0] += 1
    drafts.tidy(heads := Heads(store.shelves))
    assert (keys(store), heads.get("stolen").watchlist.entries) == (KEYS[1::2], 10)


@each_store
def test_reading_goes_on_through_a_change(store):
    fill(store, "stolen", KEYS)
    reading = Heads(store.shelves).entries("stolen")
    read = [next(reading).key for _ in range(6)]
    fill(store, "stolen", ["A1", *KEYS, "Z9"], replace=True)
    assert read + [one.key for one in reading] == [*KEYS, "Z9"]


@each_store
def test_list_that_is_deleted_during_an_import_stays_deleted(store, pages, monkeypatch):
    fill(store, "stolen", ["A1"])
    put = Heads.put_page

    def overtaken(self, id, page):
        put(self, id, page)
        if id.endswith(".1"):
            Editor(store).remove("stolen")

    monkeypatch.setattr(Heads, "put_page", overtaken)
    with pytest.raises(UnavailableError, match="removed meanwhile"):
        fill(store, "stolen", KEYS, replace=True)
    assert (pages(), Heads(store.shelves).stored()) == ((set(), set()), {})


@pytest.mark.parametrize("new_store", ["sqlite"], indirect=True)
def test_one_plate_cannot_fill_a_page(store):
    assert fill(store, "stolen", [entry("A1", reason=str(n)) for n in range(100)]).entries == 100
    with pytest.raises(InputError, match="100 entries"):
        fill(store, "stolen", [entry("A1", reason="one more")])
