import re
import ssl
import threading
from base64 import b64decode, b64encode
from email.utils import formatdate
from pathlib import Path

import pytest
import trustme

from roadmesh.access.audit import AuditLog
from roadmesh.domain.errors import InputError
from roadmesh.domain.times import now_ms
from roadmesh.store import lease
from roadmesh.store.alerts.log import AlertLog
from roadmesh.store.alerts.webhooks import WebhookBook
from roadmesh.v1 import alerts_pb2 as pb
from roadmesh.v1.stored_alerts_pb2 import StoredWebhook
from roadmesh.watch.alerts import courier, posting, signing
from roadmesh.watch.alerts.urls import parse_url
from tests.rpc.servers import closed_port, status
from tests.support import eventually
from tests.watch.alerts.rig import Receiver, alert, answering, read_on

MANUAL = Path(__file__).parents[3] / "docs" / "alerts.md"


@pytest.fixture(scope="module")
def is_genuine():
    """The manual's own function."""
    [code] = [
        block for block in re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.S) if "hmac" in block
    ]
    exec(code, names := {})
    return names["is_genuine"]


def set_hook(desk, url="", name="desk", rotate=False, **fields):
    webhook = pb.Webhook(name=name, url=url, **fields)
    return desk.ann.SetWebhook(pb.SetWebhookRequest(webhook=webhook, rotate=rotate))


def shown(desk):
    return desk.ann.ListWebhooks(pb.ListWebhooksRequest()).webhooks[0]


def tried(desk):
    return desk.ann.TestWebhook(pb.TestWebhookRequest(name="desk")).failure


def post(url):
    return posting.post(url, {}, b"{}", threading.Event())


def test_the_signature_is_that_of_the_standards_own_example(monkeypatch):
    monkeypatch.setattr(signing, "now_ms", lambda: 1_614_265_330_000)
    hook = StoredWebhook(key=b64decode("MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"))
    headers = signing.signed_headers(hook, "msg_p5jXN8AQM9LWM0D4loKWxJek", b'{"test": 2432232314}')
    assert headers["webhook-signature"] == "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="


def test_new_alerts_that_it_asks_for_arrive_signed_and_in_order(desk, is_genuine):
    with Receiver() as receiver, Receiver() as archive, desk.followers():
        desk.add(alert("before"))
        secret = set_hook(desk, receiver.url, filter={"cameras": ["gate"]}).secret
        other = set_hook(desk, archive.url, "store", with_historical=True).secret
        for one in (alert("a", "MÜ 1"), alert("old", time_ms=5000), alert("yard", camera="yard"), alert("b")):
            desk.add(one)
        eventually(lambda: "b" in receiver.ids and "b" in archive.ids)
    assert (receiver.ids, archive.ids) == (["a", "b"], ["a", "old", "yard", "b"])
    _, headers, body, _ = first = receiver.posts[0]
    assert (first.message["type"], first.message["data"]["objects"][0]["plate"]) == ("alert.query", "MÜ 1")
    assert is_genuine(secret, headers, body)
    assert not is_genuine(other, headers, body)
    assert not is_genuine(secret, headers, body + b" ")
    assert not is_genuine(secret, {}, body)
    assert (shown(desk).waiting, shown(desk).delivered_ms > 0) == (0, True)


def test_retries_keep_their_order_id_and_wait_across_a_restart(desk, caplog):
    with Receiver(500, answering(429, retry_after="1")) as receiver:
        set_hook(desk, receiver.url)
        desk.add(alert("a"))
        desk.add(alert("b"))
        with desk.followers():
            eventually(lambda: len(receiver.posts) >= 2)
        with desk.followers():
            eventually(lambda: "b" in receiver.ids)
    assert receiver.ids == ["a", "a", "a", "b"]
    assert len({post.headers["webhook-id"] for post in receiver.posts}) == 2
    assert receiver.posts[2].time_ms >= receiver.posts[1].time_ms + 1000
    assert "429 Too Many Requests" in caplog.text
    assert not re.search(f"t0ken|{receiver.place}|AB 123", caplog.text)
    assert not shown(desk).failure


def test_waits_double_up_to_a_limit():
    hook, waits_s = StoredWebhook(), []
    for _ in range(2000):
        courier._note_failure(hook, posting.Outcome("down"), 1)
        waits_s.append((hook.retry_ms - now_ms()) / 1000)
    assert 3 < waits_s[2] <= 4 < 200 < min(waits_s[9:]) <= max(waits_s) <= 300
    assert hook.position == 0


def test_a_hook_that_hangs_holds_up_no_other(desk):
    with Receiver() as well, Receiver(usual=lambda _: hung.ended.wait()) as hung:
        set_hook(desk, hung.url, "a-hung")
        set_hook(desk, well.url)
        with desk.followers():
            desk.add(alert("a"))
            eventually(lambda: hung.posts)
            desk.add(alert("b"))
            eventually(lambda: "b" in well.ids)
            assert (hung.ids, shown(desk).waiting, shown(desk).failure) == (["a"], 2, "")
            assert desk.health.faults() == {}
            hung.ended.set()


def test_an_alert_that_is_refused_for_its_own_sake_is_passed_over(desk):
    with Receiver(422, 413, 422) as receiver, desk.followers():
        set_hook(desk, receiver.url)
        desk.add(alert("a"))
        desk.add(alert("b"))
        eventually(lambda: "b" in receiver.ids)
    assert (receiver.ids, shown(desk).skipped) == (["a", "a", "a", "b"], 1)


def test_gone_turns_it_off_and_tells_admins_until_it_passes_a_test(desk):
    with Receiver(410) as receiver, desk.followers():
        set_hook(desk, receiver.url, filter={"kinds": ["KIND_QUERY"]})
        desk.add(alert("a"))
        [fault] = eventually(lambda: read_on(AlertLog(desk.store))[1:])
        assert (fault.kind, fault.audience.ByteSize()) == (pb.Alert.KIND_FAULT, 0)
        assert "410 Gone, so it is off" in fault.summary
        assert tried(desk) == ""
        eventually(lambda: shown(desk).waiting == 0)
    assert [post.message["type"] for post in receiver.posts] == ["alert.query", "webhook.test", "alert.query"]


def test_one_of_several_replicas_sends_and_another_takes_over(desk):
    with Receiver() as receiver:
        set_hook(desk, receiver.url)
        first = desk.followers().__enter__()
        desk.add(alert(0))
        eventually(lambda: receiver.posts)
        with desk.followers():
            for number in range(1, 30):
                desk.add(alert(number))
                if number == 15:
                    first.__exit__()
            eventually(lambda: "29" in receiver.ids)
    assert receiver.ids == [str(number) for number in range(30)]


def test_a_lease_passes_on_only_when_its_holder_falls_silent(desk, monkeypatch):
    clock = type("Clock", (), {"now_s": 0, "monotonic": lambda self: self.now_s})()
    monkeypatch.setattr(lease, "time", clock)
    first, second = lease.Lease(desk.store.shelves, "job"), lease.Lease(desk.store.shelves, "job")
    for clock.now_s in range(20):
        assert (first.hold(), second.hold()) == (True, False)
    clock.now_s += 7
    assert (second.hold(), first.hold()) == (True, False)


def test_a_removed_hook_gets_no_more(desk):
    with Receiver() as removed, Receiver() as kept, desk.followers():
        set_hook(desk, removed.url)
        set_hook(desk, kept.url, "kept")
        desk.add(alert("a"))
        eventually(lambda: removed.posts)
        desk.ann.RemoveWebhook(pb.RemoveWebhookRequest(name="desk"))
        desk.add(alert("b"))
        eventually(lambda: "b" in kept.ids)
    assert (removed.ids, list(WebhookBook(desk.store.shelves).all())) == (["a"], ["kept"])


def test_secrets_are_given_once_and_both_sign_after_a_rotation(desk, is_genuine):
    with Receiver() as receiver:
        url = f"http://joe:p%40ss@{receiver.place}/hook/t0ken?key=ü"
        made = set_hook(desk, url, filter={"names": ["red"]}, with_historical=True)
        assert set_hook(desk).secret == ""
        rotated = set_hook(desk, rotate=True)
        assert tried(desk) == ""
    [(path, headers, body, _)] = receiver.posts
    assert (path, headers["authorization"]) == (
        "/hook/t0ken?key=%C3%BC",
        f"Basic {b64encode(b'joe:p@ss').decode()}",
    )
    assert made.secret != rotated.secret
    assert is_genuine(made.secret, headers, body) and is_genuine(rotated.secret, headers, body)
    assert made.webhook == rotated.webhook == shown(desk)
    assert set_hook(desk, filter={}, with_historical=False).webhook.filter.names == []
    entries = [entry for entry in AuditLog(desk.store).newest_first() if "webhook" in entry.action]
    assert len(entries) == 5
    assert not re.search("t0ken|joe|whsec", f"{entries} {shown(desk)}")


def test_only_an_admin_sets_where_webhooks_go(desk):
    with Receiver() as receiver:
        with status("PERMISSION_DENIED", "admin"):
            desk.bob.SetWebhook(pb.SetWebhookRequest(webhook={"name": "mine", "url": receiver.url}))
        for fields, cause in [({}, "needs a URL"), ({"name": receiver.url}, "give the name first")]:
            with status("INVALID_ARGUMENT", cause):
                set_hook(desk, **fields)
    assert WebhookBook(desk.store.shelves).all() == {}


def test_a_bad_url_is_refused_without_being_repeated():
    for url in [
        *(
            "t0ken",
            "ftp://t0ken/",
            "http:///t0ken",
            "http://h:0/t0ken",
            "http://h:99999/t0ken",
            "http://[t0ken",
        ),
        *(
            "http://h/t0ken\r\nx: y",
            "http://h/t0 ken",
            "http://h/t0ken#1",
            "http://t0ken/***",
            "http://a..t0ken",
        ),
        "http://h/" + "t0ken" * 400,
    ]:
        with pytest.raises(InputError, match="URL") as raised:
            parse_url(url)
        assert "t0ken" not in str(raised.value)
    assert (
        parse_url(" HTTPS://bücher.example:8443/a%20b?c=d\n")
        == "https://xn--bcher-kva.example:8443/a%20b?c=d"
    )


def test_a_redirect_is_a_failure_and_is_not_followed():
    with Receiver() as target, Receiver(answering(307, location=target.url)) as receiver:
        assert "redirects are not followed" in post(receiver.url).failure
    assert target.posts == []


def test_each_way_of_failing_is_named(monkeypatch):
    def drip(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\nx: ")
        while not receiver.ended.wait(0.05):
            handler.wfile.write(b"x")

    later = formatdate(now_ms() / 1000 + 1000, usegmt=True)
    answers = [lambda _: None, lambda handler: handler.wfile.write(b"t0ken\r\n")]
    answers += [answering(503, retry_after=later), answering(503, retry_after="9" * 999), drip]
    with Receiver(*answers) as receiver, closed_port() as nowhere:
        assert post(f"http://{nowhere}").failure == "the connection failed: Connection refused"
        assert post(receiver.url).failure == "the connection failed: it was closed with no answer"
        assert post(receiver.url).failure == "its answer was not HTTP"
        assert 900 < post(receiver.url).retry_after_s <= 1000
        assert post(receiver.url) == ("it answered 503 Service Unavailable", 503, 0)
        monkeypatch.setattr(posting, "TIMEOUT_S", 0.3)
        assert post(receiver.url).failure == "it did not answer in 0.3 s"


def test_https_needs_a_trusted_certificate(tmp_path, monkeypatch):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setattr(posting, "_tls", posting._tls.__wrapped__)
    with Receiver(tls=tls) as receiver:
        assert "certificate is not trusted" in post(receiver.url).failure
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        assert post(receiver.url).failure == ""
    assert len(receiver.posts) == 1
