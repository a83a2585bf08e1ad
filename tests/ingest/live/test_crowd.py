import os
import threading

from roadmesh.ingest.live.crowd import CROWD, Crowd


def test_only_a_crowd_of_readers_is_put_on_one_core_and_no_other_thread():
    done, crowd, cores = threading.Event(), Crowd(), os.sched_getaffinity(0)
    readers = [threading.Thread(target=done.wait, daemon=True) for _ in range(CROWD + 1)]
    for reader in readers:
        reader.start()
    try:
        crowd.gather(readers[:CROWD])
        assert os.sched_getscheduler(readers[0].native_id) == os.sched_getscheduler(0)
        crowd.gather(readers)
        assert len(set().union(*(os.sched_getaffinity(reader.native_id) for reader in readers))) == 1
        assert os.sched_getscheduler(readers[0].native_id) == os.SCHED_BATCH
        assert os.sched_getaffinity(0) == cores
    finally:
        done.set()
