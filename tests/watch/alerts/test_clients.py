import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from datetime import UTC, datetime

import pytest

from roadmesh.client import Client, InputError, UnavailableError
from roadmesh.domain.alerts import alert_row
from roadmesh.v1.alerts_pb2 import Alert
from tests.rpc.servers import closed_port
from tests.support import COMMAND, refusal, roadmesh, rows
from tests.watch.alerts.rig import Receiver, alert


def test_a_subscription_outlasts_a_restart(desk):
    with Client(desk.address, api_key=desk.keys["bob"]) as client, ThreadPoolExecutor() as pool:
        desk.add(alert("before"))
        subscription = client.subscribe(names="red")
        desk.add(alert("a"))
        assert next(subscription).id == "a"
        desk.stop()
        waiting = pool.submit(next, subscription)
        for one in (alert("b"), alert("other", name="blue"), alert("c")):
            desk.add(one)
        desk.start()
        assert waiting.result(60).id == "b"
        with client.subscribe(subscription.cursor, names=["red"]) as again:
            assert next(again).id == next(subscription).id == "c"
        assert list(again) == []
        waiting = pool.submit(list, subscription)
        client.close()
        assert waiting.result(60) == []


def test_the_client_gives_an_alert_as_the_command_prints_it(desk):
    raised = alert("a", time_ms=1000, hits=[{"watchlist": "stolen", "plate": "AB123", "expires_ms": 2000}])
    raised.objects[0].box[:] = [1, 2, 3, 4.5]
    raised.values.update({"n": 2, "mean": float("nan"), "time": "noon", "zones": ["a"]})
    desk.add(raised, [b"jpeg"])
    with Client(desk.address, api_key=desk.keys["bob"]) as client:
        found = next(client.subscribe("0", historical=True))
        assert asdict(found).keys() == alert_row(raised).keys()
        assert (found.time, found.hits[0].expires) == tuple(datetime.fromtimestamp(s, UTC) for s in (1, 2))
        assert json.dumps(found.values) == '{"mean": null, "n": 2, "time": "noon", "zones": ["a"]}'
        assert (found.objects[0].box, client.alert_crop("a")) == ((1, 2, 3, 4.5), b"jpeg")
        assert (found.verdict, client.review_alert("a", "dismissed").verdict) == ("unconfirmed", "dismissed")
        for asked, cause in [({"cursor": "x"}, "no cursor"), ({"kinds": "hit"}, "use query, watchlist")]:
            with pytest.raises(InputError, match=cause):
                client.subscribe(**asked)
    with closed_port() as address, Client(address) as client, pytest.raises(UnavailableError, match=address):
        client.subscribe()


@pytest.mark.parametrize("remote", [False, True])
def test_alerts_are_followed_listed_and_reviewed_by_command(desk, remote, tmp_path, monkeypatch):
    monkeypatch.setenv("ROADMESH_API_KEY", desk.keys["bob"])
    where = ["--server", desk.address] if remote else ["--data", str(desk.config.data)]
    desk.add(alert("old", time_ms=5000, kind=Alert.KIND_WRONG_WAY, summary="\x1b[2J[red]"))
    command = [*COMMAND, "alerts", "list", "--follow", "--limit", "1", "--json", *where]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as following:
        assert "Following" in following.stderr.readline()
        desk.add(alert("hit", hits=[{"plate": "AB123"}]), [b"jpeg"])
        followed = json.loads(following.communicate(timeout=60)[0])
    assert (followed["id"], followed["verdict"]) == ("hit", "unconfirmed")
    [confirmed] = rows("alerts", "confirm", "hit", "--note", "Seen", *where)
    assert (confirmed["verdict"], confirmed["note"]) == ("confirmed", "Seen")
    if remote:
        assert rows("alerts", "list", "--limit", "1", *where) == [confirmed]
        rows("alerts", "crop", "hit", tmp_path / "a.jpg", *where)
        assert (tmp_path / "a.jpg").read_bytes() == b"jpeg"
    else:
        line = roadmesh("alerts", "list", "--cursor", "0", "--historical", "--limit", "1", *where).stdout
        assert r"wrong_way  red  gate  historical  \x1b[2J[red]  old" in line
        assert "there is no alert 'none'" in refusal("alerts", "dismiss", "none", *where)


def test_a_webhook_is_set_tested_and_removed_by_command(tmp_path):
    where = ["--data", tmp_path / "new"]
    with Receiver(404) as receiver:
        made = roadmesh(
            "webhooks", "set", "desk", "-", "--kind", "wrong-way", *where, input=receiver.url + "\n"
        )
        assert made.stdout.startswith("whsec_"), made.stderr
        assert "it answered 404" in refusal("webhooks", "test", "desk", *where)
        [shown] = rows("webhooks", "set", "desk", "--historical", *where)
    assert (shown["kinds"], shown["historical"], shown["secret"]) == (["wrong_way"], True, None)
    assert shown["url"] == f"http://{receiver.place}/***"
    assert rows("webhooks", "remove", "desk", *where) == [{"removed": "desk"}]
    assert rows("webhooks", "list", *where) == []
