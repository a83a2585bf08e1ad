"""The queue, with a clock that the tests move."""

from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from roadmesh.config import Config
from roadmesh.domain.errors import InputError, NotFoundError, UnavailableError
from roadmesh.domain.times import now_ms
from roadmesh.runtime.lag import Lag
from roadmesh.store import tasks as records
from roadmesh.store.tasks import TaskRecord, id_for
from roadmesh.tasks import book as book_module
from roadmesh.tasks import giving_way, leases, turns
from roadmesh.tasks.book import TaskBook
from roadmesh.tasks.job import JOB, Job
from roadmesh.tasks.leases import MAX_LOSSES, Leases, is_suspect
from tests.stores import STORE_FIXTURES, each_store

pytest_plugins = STORE_FIXTURES
on_sqlite = pytest.mark.parametrize("new_store", ["sqlite"], indirect=True)
LEASE_S = 9


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    clock = SimpleNamespace(now_s=0.0)
    for module in (leases, giving_way):
        monkeypatch.setattr(module, "time", SimpleNamespace(monotonic=lambda: clock.now_s))
    return clock


@pytest.fixture
def book(store):
    return TaskBook(store, Config.model_validate({"tasks": {"max_open": 3, "max_kept": 4}}))


def queue(book, owner, number, **fields):
    id = id_for(owner, f"{number:013x}")
    task = TaskRecord(id=id, owner=owner, role="developer", pipeline="p", created_ms=now_ms(), **fields)
    return book.queue(task, Job(yaml="", streams=[]))


def watch(worker, clock, seconds):
    for _ in range(seconds):
        tasks = worker.survey()
        clock.now_s += 1
    return tasks


def progress(done_ms):
    return lambda task: task.changed(done_ms=done_ms)


@each_store
def test_one_of_many_workers_gets_a_task(book):
    task = queue(book, "ann", 1)
    with ThreadPoolExecutor(6) as pool:
        taken = list(pool.map(lambda _: Leases(book, LEASE_S).take(task), range(6)))
    assert [one.holder for one in taken if one] == [book.get(task.id).holder]


@each_store
def test_a_stalled_former_holder_cannot_write(book, clock):
    first, second = Leases(book, LEASE_S), Leases(book, LEASE_S)
    stalled = first.take(queue(book, "ann", 1))
    (waiting,) = watch(second, clock, LEASE_S + 3)
    assert (waiting.state, waiting.losses) == ("queued", 1)
    assert second.write(second.take(waiting), progress(5))

    assert not first.write(stalled, lambda task: book.ended(task, "succeeded"))
    assert (book.get(stalled.id).state, book.get(stalled.id).done_ms) == ("running", 5)


@on_sqlite
def test_a_lease_lasts_while_it_is_renewed_and_through_an_outage(book, clock):
    first, second = Leases(book, LEASE_S), Leases(book, LEASE_S)
    held = first.take(queue(book, "ann", 1))
    for _ in range(4):
        watch(second, clock, LEASE_S - 2)
        assert first.write(held, progress(0))
    second.survey()
    clock.now_s += 100 * LEASE_S
    assert [task.holder for task in second.survey()] == [held.holder]


@on_sqlite
@pytest.mark.parametrize(("step_ms", "state"), [(0, "failed"), (500, "failed"), (60_000, "queued")])
def test_a_task_that_keeps_killing_workers_at_one_place_fails(book, clock, step_ms, state):
    worker, task, alone = Leases(book, LEASE_S), queue(book, "ann", 1), []
    for death in range(MAX_LOSSES):
        alone.append(is_suspect(task))
        worker.write(worker.take(task), progress(30_000 + death * step_ms))
        watch(worker, clock, LEASE_S + 3)
        task = book.get(task.id)
    assert task.state == state
    assert alone == [False, False, state == "failed"]
    assert len(book.shelves.queue()) == (state == "queued")
    if state == "failed":
        assert "3 workers in a row died" in task.reason
        assert book.queue(task, Job(yaml="", streams=[])).losses == 0


@on_sqlite
def test_users_take_turns_however_many_tasks_they_queue(book):
    for owner, number in [("ann", 1), ("ann", 2), ("ann", 3), ("bob", 1), ("bob", 2), ("cy", 1)]:
        queue(book, owner, number)
    worker, order = Leases(book, LEASE_S), []
    while line := turns.waiting(worker.survey()):
        worker.write(worker.take(line[0]), lambda task: book.ended(task, "succeeded"))
        order.append(line[0].owner + line[0].id[-1])
    assert order == ["ann1", "bob1", "cy1", "ann2", "bob2", "ann3"]


@on_sqlite
def test_a_free_slot_goes_to_the_user_with_the_fewest(book):
    worker = Leases(book, LEASE_S)
    ann = [queue(book, "ann", number) for number in range(3)]
    running = worker.take(ann[0])
    bob = queue(book, "bob", 1)
    tasks = worker.survey()
    assert turns.waiting(tasks)[0] == bob
    assert turns.should_yield(running, bob, tasks)
    assert not turns.should_yield(running, ann[1], tasks)


@on_sqlite
def test_quotas_are_each_user_s_own(book):
    tasks = [queue(book, "ann", number) for number in range(3)]
    with pytest.raises(InputError, match=r"3 unfinished tasks.*tasks\.max_open"):
        queue(book, "ann", 3)
    assert queue(book, "ann", 0) == tasks[0]
    queue(book, "bob", 3)
    book.cancel(tasks[0].id), book.cancel(tasks[1].id)
    queue(book, "ann", 3)
    with pytest.raises(InputError, match=r"4 tasks.*tasks\.max_kept"):
        queue(book, "ann", 4)


@each_store
def test_an_ended_task_expires_and_leaves_nothing(book, monkeypatch):
    ended, waiting = book.cancel(queue(book, "ann", 1).id), queue(book, "ann", 2)
    monkeypatch.setattr(records, "now_ms", lambda: now_ms() + 8 * 86_400_000)
    with pytest.raises(NotFoundError):
        book.get(ended.id)
    book.shelves.expire()
    assert book.shelves.all() == [waiting]
    assert book.shelves.documents(ended.id, [JOB]) == []


@on_sqlite
def test_a_reason_that_names_an_erased_plate_is_blanked(book):
    worker = Leases(book, LEASE_S)
    for number, reason in enumerate(["KeyError: 'AB 123'", "out of cheese"]):
        held = worker.take(queue(book, "ann", number))
        worker.write(held, lambda task, reason=reason: book.ended(task, "failed", reason))
    assert book.shelves.erase_reasons(lambda reason: "AB 123" in reason) == 1
    assert [task.reason for task in book.shelves.of("ann")] == ["(erased)", "out of cheese"]


@on_sqlite
def test_the_task_of_a_killed_command_is_failed_and_never_a_worker_s(book, monkeypatch):
    queue(book, "local:me", 1, is_local=True)
    assert turns.waiting(Leases(book, LEASE_S).survey()) == []
    monkeypatch.setattr(book_module, "now_ms", lambda: now_ms() + 600_000)
    assert [task.state for task in book.listed("local:me")] == ["failed"]
    assert Leases(book, LEASE_S).survey() == book.shelves.queue() == []


@on_sqlite
def test_lasting_lag_slows_tasks_to_a_trickle(book, store, clock):
    lag_s = [5.0]
    lookout = giving_way.Lookout(store.shelves, [Lag, lambda: Lag(1, lag_s[0])], limit_s=2)
    brake = giving_way.Brake(store.shelves)
    lookout.look()
    assert not brake.reason(), "with no task, nothing is measured"
    queue(book, "ann", 1)
    paused = []
    for _ in range(126):
        lookout.look()
        paused.append(bool(brake.reason()))
        clock.now_s += 1
    assert paused[0] and 110 < sum(paused) < 126


@on_sqlite
def test_an_outage_of_the_store_is_no_fault_of_the_stages_that_report_their_lag(book, store, monkeypatch):
    def down(*_):
        raise UnavailableError("the store is down")

    queue(book, "ann", 1)
    lookout = giving_way.Lookout(store.shelves, [lambda: Lag(1, 5)], limit_s=2)
    for call in ("get", "put"):
        with monkeypatch.context() as patch:
            patch.setattr(store.shelves, call, down)
            lookout.look()
    lookout.look()
    assert giving_way.Brake(store.shelves).reason()


@on_sqlite
def test_tasks_rest_longer_each_time_that_they_bring_the_lag_back(book, store, clock, monkeypatch):
    queue(book, "ann", 1)
    rests = []
    monkeypatch.setattr(store.shelves, "put", lambda _shelf, _items, keep_s: rests.append(keep_s))
    lookout = giving_way.Lookout(store.shelves, [lambda: Lag(1, 5)], limit_s=2)
    for calm_s in (1, 1, 1, 1, 100, 0):
        lookout.look()
        clock.now_s += rests[-1] + calm_s
    assert rests == [3, 6, 12, 24, 24, 3]
