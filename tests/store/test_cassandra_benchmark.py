from loadtest.city import City
from loadtest.queries_cassandra import benchmark
from roadmesh.config import Config


def test_small_city_is_loaded_whole_and_answered_exactly(cassandra):
    city = City.of(4000)
    figures = benchmark(Config(cassandra=cassandra), city, load_s=3600, per_shape=1)
    assert (figures["rows"], figures["wrong"]) == (4000, 0)
    assert set(figures["speedup_vs_scan"]) == {"1", "0.1", "0.01", "0"}
    plated, tables = city.vehicle[city.vehicle >= 0].tolist(), figures["table_rows"]
    assert (tables["by_cell"], tables["by_recording"], tables["by_plate"]) == (4000, 4000, len(plated))
    assert figures["largest_partition_rows"] == tables["rotations"] <= 8 * len(set(plated))
