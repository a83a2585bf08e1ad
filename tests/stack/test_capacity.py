from pathlib import Path

import pytest

from loadtest.capacity import SIZES, Site, needs, table

PAGE = Path(__file__).parents[2] / "docs" / "capacity.md"


def test_the_page_has_the_table_that_the_command_prints():
    assert table(Site(), [10, 100, 1000, 10_000]) in PAGE.read_text()


def test_a_site_that_can_be_worked_out_by_hand():
    found = needs(Site(mbit=8, vehicles=36_000, retention_days=10), 1000)
    assert (found["sightings_per_s"], found["million_sightings"]) == (1000, 360)
    assert found["gpus"] == 12  # Always busy: 5,000 frames a second, at 70% of 637 for each.
    assert found["crops_tb"] == pytest.approx(360e6 * SIZES["crop_bytes"] / 1e12)
    assert needs(Site(cameras_per_gpu=40), 1001)["gpus"] == 26


def test_an_empty_road_still_fills_kafka_with_video():
    found = needs(Site(mbit=8, vehicles=0), 1000)
    assert found["kafka_tb"] == pytest.approx(86.4 * 3 * 9 / 8, rel=0.04)  # 1 GB a second, for a day.
    assert found["cassandra_tb"] == 0
