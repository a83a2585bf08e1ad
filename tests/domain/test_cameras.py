from urllib.parse import quote, unquote, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from roadmesh.domain.cameras import parse_nmea_url, parse_stream_url, without_password
from roadmesh.domain.errors import InputError

passwords = st.text("@#/%?:&=+[]\\ äab1", max_size=8).map(lambda text: f"zq{text}qz")


@given(passwords)
def test_password_as_typed_arrives_whole_or_the_message_says_how_to_write_it(password):
    try:
        url = urlsplit(parse_stream_url(f"rtsp://admin:{password}@127.0.0.1:554/live"))
    except InputError as error:
        assert "%23" in str(error)
        assert "zq" not in str(error) and "qz" not in str(error)
    else:
        assert (url.hostname, url.port, url.path) == ("127.0.0.1", 554, "/live")
        assert unquote(url.password) == unquote(password)


@given(passwords)
def test_escaped_password_is_kept_and_never_shown(password):
    url = f"rtsps://admin:{quote(password, safe='')}@[::1]:322/live"
    assert parse_stream_url(url) == url
    assert without_password(url) == "rtsps://***@[::1]:322/live"


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("rtsp://127.0.0.1/live/1", "rtsp://127.0.0.1/live/1"),
        ("rtsp://127.0.0.1/live?jwt=abc", "rtsp://127.0.0.1/live?***"),
        ("rtsp://127.0.0.1/user=admin_password=abc_channel=1", "rtsp://127.0.0.1/user=admin_password=***"),
    ],
)
def test_password_in_the_path_or_query_is_hidden(url, shown):
    assert without_password(parse_stream_url(url)) == shown


@pytest.mark.parametrize(
    "url",
    [
        *("file:///hunter2", "http://a:hunter2@127.0.0.1/", "concat:hunter2", "rtsp:///hunter2"),
        *("rtsp://a:hunter2", "rtsp://a:hunter2@127.0.0.1:99999/", "rtsp://a:hunter2@[::1/"),
        *("rtsp://127.0.0.1/hunter2\r\nCSeq: 1", "rtsp://***@127.0.0.1/", "rtsp://127.0.0.1/" + "a" * 2000),
        f"rtsp://a:{'hunter2' * 18}@127.0.0.1/",
    ],
)
def test_other_addresses_are_refused_without_being_repeated(url):
    with pytest.raises(InputError) as refusal:
        parse_stream_url(url)
    assert "hunter2" not in str(refusal.value)


def test_nmea_feed_is_a_tcp_host_and_port():
    assert parse_nmea_url(" TCP://localhost:10110/") == "tcp://localhost:10110"
    for url in ("udp://localhost:1", "tcp://localhost", "tcp://a:b@localhost:1", "tcp://localhost:1?listen"):
        with pytest.raises(InputError, match="tcp://HOST:PORT"):
            parse_nmea_url(url)
