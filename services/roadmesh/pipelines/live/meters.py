"""The worker's metrics. None has a label, so no number of pipelines or cameras adds a series."""

from prometheus_client import Counter, Gauge

from roadmesh.runtime.lag import Lag

_USUAL_S, _HOPELESS_S = 10, 120

NODES = Gauge("roadmesh_worker_nodes", "Nodes of subscribed pipelines that are running, on all streams.")
FAILURES = Counter("roadmesh_worker_failures", "Subscriptions that have failed.")
MISSED = Counter("roadmesh_worker_missed_frames", "Frames whose video was gone when a node reached them.")
RESULTS = Counter("roadmesh_worker_results", "Records stored as the results of subscriptions.")

lags_s: dict[str, float] = {}
"""By live stream: how far its slowest subscription is behind its video."""
Gauge(
    "roadmesh_worker_lag_seconds", "How far the slowest live subscription is behind its video."
).set_function(lambda: max(list(lags_s.values()), default=0))


def lag() -> Lag:
    """For batch work to give way to. A plug-in that is far behind is too slow whatever else runs."""
    behind_s = [lag_s - _USUAL_S for lag_s in list(lags_s.values()) if _USUAL_S < lag_s < _HOPELESS_S]
    return Lag(len(behind_s), max(behind_s, default=0))
