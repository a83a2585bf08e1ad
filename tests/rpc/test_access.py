"""Keys, TLS, and where a server may listen. A server binds only when entered, so the guards bind nothing."""

import pytest

import stack
from roadmesh import rpc
from roadmesh.config import Config
from roadmesh.config.rpc import Serve
from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.rpc.scraping import metrics_socket
from roadmesh.v1.status_pb2 import GetStatusRequest
from roadmesh.v1.status_pb2_grpc import StatusServiceStub
from tests.rpc.servers import KEY, channel, serving, status


@pytest.fixture(scope="module")
def pem(tmp_path_factory):
    return stack.certificates(tmp_path_factory.mktemp("ours"))


@pytest.fixture(scope="module")
def foreign(tmp_path_factory):
    return stack.certificates(tmp_path_factory.mktemp("theirs"))


def of_server(pem, **more):
    return {"certificate": pem.certificate, "key": pem.key} | more


def of_client(pem):
    return {"certificate": pem.client_certificate, "key": pem.client_key}


def answers(server, **settings):
    with channel(server, **settings) as connection, rpc.translated(server.address):
        return StatusServiceStub(connection).GetStatus(GetStatusRequest()).services == ["query"]


def test_each_key_is_taken_and_nothing_near_one_is():
    with serving(api_keys={"a": KEY, "b": KEY.upper()}) as server, channel(server) as connection:
        assert answers(server, api_key=KEY) and answers(server, api_key=KEY.upper())
        for header in ("", "Bearer", KEY, f"Basic {KEY}", f"Bearer {KEY[:-1]}", f"Bearer {KEY}x", "Bearer a"):
            with status("UNAUTHENTICATED", "API key"):
                StatusServiceStub(connection).GetStatus(
                    GetStatusRequest(), metadata=[("authorization", header)]
                )


def test_key_comes_from_the_environment_unless_one_is_configured(monkeypatch):
    with serving(api_keys={"a": KEY}) as server:
        monkeypatch.setenv("ROADMESH_API_KEY", f"{KEY}\r\n")
        assert answers(server)
        with pytest.raises(InputError, match="valid API key"):
            answers(server, api_key="another")
        monkeypatch.setenv("ROADMESH_API_KEY", f"“{KEY}”")
        with pytest.raises(InputError, match="ROADMESH_API_KEY: an API key is") as raised:
            answers(server)
        assert KEY not in str(raised.value)


def test_tls_needs_a_client_that_trusts_the_certificate(pem, foreign, monkeypatch):
    with serving(tls=of_server(pem), api_keys={"a": KEY}) as server:
        assert answers(server, tls={"ca": pem.ca}, api_key=KEY)
        with pytest.raises(InputError, match="API key"):
            answers(server, tls={"ca": pem.ca})
        for tls in (None, True, {"ca": foreign.ca}):
            with pytest.raises(UnavailableError, match="TLS"):
                answers(server, tls=tls, api_key=KEY)
        monkeypatch.setenv("SSL_CERT_FILE", str(pem.ca))
        assert answers(server, tls=True, api_key=KEY)


def test_server_with_an_authority_needs_a_client_certificate_from_it(pem, foreign):
    with serving(tls=of_server(pem, ca=pem.ca)) as server:
        assert answers(server, tls={"ca": pem.ca, **of_client(pem)})
        for own in ({}, of_client(foreign)):
            with pytest.raises(UnavailableError):
                answers(server, tls={"ca": pem.ca, **own})


def test_wrong_pem_file_is_named(pem, foreign):
    with pytest.raises(InputError, match=f"{foreign.key} should be a PEM certificate and its"):
        serving(tls=of_server(pem, key=foreign.key))
    with pytest.raises(InputError, match=f"serve.tls.ca: {pem.key} is not"):
        serving(tls=of_server(pem, ca=pem.key))


@pytest.mark.parametrize("listen", ["0.0.0.0:0", "[::]:0", "0:0"])
def test_listening_beyond_loopback_needs_authentication_or_the_operators_word(listen, pem, caplog):
    for settings in ({}, {"tls": of_server(pem)}, {"allow_remote_metrics": True}):
        with pytest.raises(InputError, match="allow_unauthenticated"):
            serving(listen=listen, **settings)
    serving(listen=listen, allow_unauthenticated=True)
    serving(listen=listen, tls=of_server(pem, ca=pem.ca))
    assert not caplog.text
    serving(listen=listen, api_keys={"a": KEY})
    assert "unencrypted" in caplog.text


def test_metrics_beyond_loopback_need_the_operators_word_even_with_keys():
    with pytest.raises(InputError, match="allow_remote_metrics"):
        metrics_socket(Serve(metrics="0.0.0.0:0", api_keys={"a": KEY}, allow_unauthenticated=True))
    assert metrics_socket(Serve(metrics="0.0.0.0:0", allow_remote_metrics=True)) == ("0.0.0.0", 0)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("serve: {api_keys: {a: secret}}", "needs 16 characters"),
        ("serve: {api_keys: {a: 'a long secret with spaces'}}", "no space"),
        ("serve: {api_keys: a-long-secret-with-no-name}", "NAME: KEY"),
        ("serve: {api_keys: [a-long-secret-with-no-name]}", "NAME: KEY"),
        ("serve: {api_keys: {env: THE_NAME_OF_A_VARIABLE}}", "NAME: KEY"),
        ("serve: {api_keys: {a: }}", "serve.api_keys.a"),
        ("serve: {tls: true}", "needs a certificate"),
        ("server: {address: 'a:1', api_key: secret-é}", "ASCII"),
    ],
)
def test_bad_setting_is_refused_without_showing_a_key(tmp_path, text, cause):
    (tmp_path / "a.yaml").write_text(text)
    with pytest.raises(InputError, match=cause) as raised:
        Config.load(tmp_path / "a.yaml")
    assert "secret" not in str(raised.value).replace(str(tmp_path), "")
