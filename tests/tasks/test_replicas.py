"""Workers in processes of their own, on Cassandra."""

import signal

from tests.access.sites import Site
from tests.mesh.conftest import Site as Processes
from tests.support import eventually
from tests.tasks.sites import FRAMES, User, pipeline


def test_a_task_outlasts_a_killed_worker_and_a_stalled_one(tmp_path, cassandra, clip):
    (gate := tmp_path / "gate").touch()
    workers = Processes(tmp_path)
    workers.configure(cassandra=cassandra, tasks={"lease_s": 3})
    with Site(tmp_path / "data", {"ann": "admin"}, ["control"], cassandra=cassandra) as site:
        ann = User(site.address, site.keys["ann"])
        id = ann.create(ann.upload(clip, "gate"), pipeline("gated", file=str(gate)))

        def gets_further():
            before = len(ann.rows(id))
            workers.serve("worker")
            assert eventually(lambda: (now := len(ann.rows(id))) > before and now, 240) < FRAMES

        try:
            gets_further()
            workers.stop(signal.SIGKILL)
            gets_further()
            (stalled,) = workers.processes
            stalled.send_signal(signal.SIGSTOP)
            gate.unlink()
            workers.serve("worker")
            done, rows = ann.finish(id), ann.rows(id)
            stalled.send_signal(signal.SIGCONT)
            eventually(lambda: "is no longer this worker's" in workers.log)
            assert workers.stop() == [0, 0]
        finally:
            workers.stop(signal.SIGKILL)

        assert (ann.get(id), ann.rows(id)) == (done, rows)
        assert done.attempts == 3
        assert [row["value"]["frames"] for row in rows] == list(range(1, FRAMES + 1))
        detections = [row["key"] for row in ann.rows(id, node="detect")]
        assert rows[-1]["value"]["objects"] == len(detections) == len(set(detections)) > 20
