"""`loadtest fleet` and `load`, aimed at a server of the test's own that demands TLS and a key."""

import argparse
from datetime import UTC, datetime

import pytest

from loadtest import fleet, load, traffic
from loadtest.replay import Clip
from roadmesh.client import Client, Row
from roadmesh.domain.errors import InputError
from stack.credentials import certificates
from tests.access.sites import Site
from tests.privacy.rig import stored

SERVICES = ["ingest", "index", "query", "control"]


def run(tool, *arguments):
    tool.add_options(parser := argparse.ArgumentParser())
    return tool.run(parser.parse_args(map(str, arguments)))


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    files = certificates(folder := tmp_path_factory.mktemp("site"))
    serve = {"tls": {"certificate": files.certificate, "key": files.key}}
    with Site(folder, {"ann": "admin"}, SERVICES, works=True, serve=serve) as site:
        site.aim = ("--server", site.address, "--ca", files.ca)
        with Client(site.address, api_key=site.keys["ann"], ca=files.ca) as site.client:
            site.client.register_camera("loadtest-of-our-own", at=(1, 2))
            noon = datetime(2026, 3, 1, 12, tzinfo=UTC)
            site.client.import_rows([Row(plate="AB12 CDE", time=noon, lat=1, lon=2)])
            yield site


@pytest.fixture(autouse=True)
def _key(site, monkeypatch):
    monkeypatch.setenv("ROADMESH_API_KEY", site.keys["ann"])


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return traffic.film(tmp_path_factory.mktemp("clip") / "a.mp4", [traffic.Pass("KLM4726", 0.8)], 6, 10)


def cameras(site):
    return [one.id for one in site.client.cameras()]


def test_fleet_is_analysed_and_leaves_only_what_was_there(site, video):
    before = stored(site.store)
    figures = run(fleet, *site.aim, "--video", video, "--cameras", 1, "--seconds", 5)
    assert (figures["unfinished"], figures["plates_read"], figures["failed_calls"]) == (0, 1, 0)
    assert figures["watched_share"] > 0.9
    assert (cameras(site), stored(site.store)) == (["loadtest-of-our-own"], before)


def test_cameras_go_after_an_interruption_and_after_a_kill(site, video, monkeypatch):
    def interrupted(*_):
        assert len(cameras(site)) == 4
        raise KeyboardInterrupt

    monkeypatch.setattr(fleet.Fleet, "play", interrupted)
    with pytest.raises(KeyboardInterrupt):
        run(fleet, *site.aim, "--video", video, "--cameras", 3)
    assert len(cameras(site)) == 1
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(fleet, "_remove", lambda *_: None)
        run(fleet, *site.aim, "--video", video, "--cameras", 3)
    assert run(fleet, *site.aim, "--clean") == {"removed": 3}
    assert cameras(site) == ["loadtest-of-our-own"]


def test_load_asks_every_kind_and_notices_a_wrong_answer(site, monkeypatch):
    monkeypatch.setattr(load, "_GRACE_S", 600)  # A busy machine must still send all five.
    figures = run(load, *site.aim, "--seconds", 1, "--rate", 5)
    assert (len(figures["by_kind"]), figures["wrong"], figures["failed"]) == (5, 0, 0)
    monkeypatch.setattr(site.store, "of_plate", lambda *_: iter(()))
    assert run(load, *site.aim, "--seconds", 1, "--rate", 5)["wrong"] == 2


def test_bad_input_is_refused_before_anything_is_added(site, video, tmp_path, monkeypatch, capsys):
    for tool, option, value in [
        (fleet, "--cameras", 501),
        (load, "--seconds", 3601),
        (load, "--rate", "nan"),
    ]:
        with pytest.raises(SystemExit):
            run(tool, *site.aim, option, value)
        assert f"{option}: should be from" in capsys.readouterr().err
    (text := tmp_path / "text.mp4").write_text("no video")
    for arguments, reason in [
        ((*site.aim, "--video", text), "text.mp4"),
        (("--clean",), "for --server"),
        (("--tls", "--video", video), "for --server"),
        (("--server", "", "--video", video), "--server"),
    ]:
        with pytest.raises(InputError, match=reason):
            run(fleet, *arguments)
    monkeypatch.setenv("ROADMESH_API_KEY", "not-the-key-of-this-site")
    with pytest.raises(InputError, match="valid API key"):
        run(fleet, *site.aim, "--video", video)
    assert len(cameras(site)) == 1


def test_laps_follow_one_another_evenly(video):
    clip = Clip(video)
    times_us = [packet.time_us for n in range(30) for packet in clip.segment(n, 0, "r").packets]
    assert times_us == list(range(0, 15_000_000, 100_000))
