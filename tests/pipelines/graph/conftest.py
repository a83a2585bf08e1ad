from tests.pipelines.graph.bench import bench, new_bench, recordings  # noqa: F401
from tests.plugins.installing import faulty_plugins  # noqa: F401
from tests.store.fixtures import keyspace, new_store, store, used_keyspace  # noqa: F401
