"""Cassandra, Triton, the storage and cameras."""

from loadtest.rtsp import Publisher
from roadmesh.config import DEFAULT_DETECTOR, Config
from roadmesh.config.section import Tls
from roadmesh.domain.times import now_ms
from roadmesh.runtime.sqlite_registry import SqliteRegistry
from roadmesh.store import open_store
from roadmesh.store.cassandra.cluster import Cluster
from roadmesh.v1.mesh_pb2 import CameraRecord
from roadmesh.v1.records_pb2 import Position
from stack.scratch import fresh_name
from tests.decode.clips import of_kind
from tests.doctor.rig import changed, examined, idle_port
from tests.support import eventually


def test_cassandras_schema_replication_and_clock(cassandra, monkeypatch):
    def report(**values):
        return examined("cassandra", cassandra=changed(cassandra, **values))

    name, session = cassandra.keyspace, Cluster(cassandra, create=False).unchecked()
    with session.cluster:
        assert not report().has("warning", "no tables", "roadmesh migrate").of("failure")
        assert name not in [row[0] for row in session.execute("SELECT * FROM system_schema.keyspaces")]
        with open_store(Config(cassandra=cassandra)) as store:
            store.check()
        report().is_sound()
        report(replication=3).fails("3 replicas", "only 1 node")
        report(datacenter="elsewhere").fails("'elsewhere'", "cassandra.datacenter")
        report(tls=Tls()).fails("TLS handshake")
        for shift_ms, status, words in ((20_000, "warning", "s behind"), (-120_000, "failure", "s ahead")):
            with monkeypatch.context() as patch:
                patch.setattr("roadmesh.doctor.clocks.now_ms", lambda by=shift_ms: now_ms() + by)
                report().has(status, words, "NTP")
        session.execute(f"DROP TABLE {name}.runs", timeout=60)
        report().fails("lost the tables runs")
        session.execute(f"INSERT INTO {name}.formats (format) VALUES (99)")
        report().fails("newer", "format 99", "Upgrade")
    with idle_port() as closed:
        report(servers=[closed]).fails(closed, "refused")


def test_triton_and_its_models(triton, kafka):
    found = examined("triton", triton=triton, detector=DEFAULT_DETECTOR).is_sound()
    found.has("ok", DEFAULT_DETECTOR, "run by Triton")
    cameras = {"gate": {"detector": "some/other"}}
    examined("triton", triton=triton, cameras=cameras).fails("no model", "some/other", "--repository")
    examined("triton", triton=triton, detector=DEFAULT_DETECTOR, precision="int8").fails("Remove `precision`")
    examined("triton", triton=changed(triton, tls=Tls())).fails("TLS handshake")
    examined("triton", triton={"address": kafka.servers[0]}).fails("does not answer as Triton")
    with idle_port() as closed:
        examined("triton", triton={"address": closed}).fails("refused")


def test_storage_is_only_read(started, tmp_path):
    bucket = started("seaweedfs").settings(fresh_name())
    examined("storage", storage=bucket).is_sound()
    wrong = examined("storage", storage=bucket | {"secret_key": "hunter2"}).fails("storage.secret_key")
    assert "hunter2" not in str(wrong)
    examined("storage", storage=bucket | {"url": "s3://absent"}).fails("no such bucket")
    examined("storage", storage={"url": str(tmp_path)}).is_sound()
    examined("storage", storage={"url": str(tmp_path / "absent")}).has("warning", "Mount it")
    assert not list(tmp_path.iterdir())


def test_each_camera_is_opened_as_ingest_would(mediamtx, tmp_path):
    open_url = mediamtx.rtsp_url(f"_{fresh_name()}")
    clip, at = of_kind(tmp_path, "h264.mp4", 48), Position(lat=50, lon=8)

    def login(password, url=open_url):
        return url.replace("://", f"://{mediamtx.username}:{password}@")

    with Publisher(clip, open_url, loop=True) as publisher, idle_port() as closed, idle_port(True) as silent:
        urls = {
            "good": login(mediamtx.password),
            "wrong": login("hunter2"),
            "dark": login(mediamtx.password, open_url + "x"),
            "off": login("hunter2", f"rtsp://{closed}/a?token=hunter2"),
        }
        cameras = {name: CameraRecord(url=url, position=at) for name, url in urls.items()} | {
            "lost": CameraRecord(url=urls["good"]),
            "van": CameraRecord(url=urls["good"], nmea_url=f"tcp://{closed}"),
            "mute": CameraRecord(url=f"rtsp://{silent}/a", position=at, paused=True),
        }
        with SqliteRegistry(tmp_path) as registry:
            registry.change(lambda stored: stored.update(cameras))
        eventually(lambda: publisher.sent)
        found = examined("cameras", data=tmp_path)
        named = examined("cameras", ["mute", "typo"], wait_s=0.5, data=tmp_path)
    found.has("ok", "good: it sends h264").has("skipped", "paused", "1 camera")
    found.has("failure", "wrong:", "refuses the user name or password", "USER:PASSWORD")
    found.has("failure", "dark:", "nothing is publishing").has("failure", "off:", "refused")
    found.has("failure", "lost:", "--at").has("failure", "van:", "NMEA")
    assert len(found.of("failure")) == 5
    assert "hunter2" not in str(found)
    assert mediamtx.password not in str(found)
    named.has("failure", "mute: it gave no video in 0.5 s").has("failure", "typo: there is no such camera")
