"""Who gets into the console, and how it is served."""

import io
import re
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx2
import pytest
from PIL import Image
from playwright.sync_api import expect

import stack
from roadmesh.access.service import AccessService
from roadmesh.config import Config
from roadmesh.config.console import Console
from roadmesh.console import server
from roadmesh.domain.errors import UnavailableError
from roadmesh.store import open_store
from roadmesh.v1.access_pb2 import (
    ROLE_CONSUMER,
    CreateKeyRequest,
    RevokeKeyRequest,
    SetGrantsRequest,
    SetUserRequest,
)
from roadmesh.v1.access_pb2_grpc import AccessServiceStub
from roadmesh.v1.query_pb2 import ExportResponse
from roadmesh.v1.query_pb2_grpc import QueryServiceServicer
from tests.console import town
from tests.console.rig import PASSWORD, ROLES, served
from tests.rpc.servers import add_user, closed_port, serving
from tests.support import refusal

SEARCHES = ["/trajectory", "/search", "/area", "/journeys", "/companions", "/clones"]
EVERYONES = [*SEARCHES, "/cameras", "/upload", "/sharing", "/account"]
EVERYONES += [
    "/alerts",
    "/queries",
    "/watchlists",
    "/layout",
    "/health",
    "/candidates",
    "/pipelines",
    "/tasks",
]
ADMINS = ["/users", "/audit", "/webhooks"]
FILES = ["/crop?id=town-0", *(f"/export{path}?format=csv&plate=AB12CDE&{town.MORNING}" for path in SEARCHES)]
LINK = f"/trajectory?plate=AB12CDE&{town.MORNING}"


def client(site, user=None, **options):
    web = httpx2.Client(base_url=site.url, trust_env=False, timeout=60, **options)
    if user:
        assert web.post("/login", data={"user": user, "password": PASSWORD}).headers["location"] == "/"
    return web


def log_in(page, user, password=PASSWORD):
    page.get_by_label("User name").fill(user)
    page.get_by_label("Password").fill(password)
    page.keyboard.press("Enter")


def test_nothing_is_served_without_a_log_in(console):
    web = client(console)
    for path in EVERYONES + ADMINS:
        assert web.get(path).headers["location"] == f"/login?next=%2F{path[1:]}"
    assert {web.get(path).status_code for path in FILES} == {401}
    assert {web.get(path).status_code for path in ("/docs", "/openapi.json", "/nowhere?plate=AB12")} == {404}
    assert "AB12" not in console.log


@pytest.mark.parametrize("role", ROLES)
def test_each_role_has_its_pages_and_no_others(console, role):
    web, allowed = client(console, role), EVERYONES + ADMINS * (role == "admin")
    for path in EVERYONES + ADMINS + FILES:
        answer = web.get(path)
        assert answer.status_code == (403 if path in ADMINS and role != "admin" else 200), path
        assert answer.headers["cache-control"] == "no-store"
        assert answer.headers["referrer-policy"] == "strict-origin"
    navigation = set(re.findall(r'"href":"(/\w+)"', web.get("/trajectory").text))
    assert navigation == set(allowed)


def test_a_link_leads_through_the_log_in_to_its_search_and_logging_out_ends_every_tab(visit, console):
    page = visit(LINK, None)
    log_in(page, "developer", "not the password")
    expect(page.get_by_role("alert")).to_contain_text("password is wrong")
    log_in(page, "developer")
    expect(page.locator(".outcome h2")).to_have_text("AB12 CDE")
    [cookie] = page.context.cookies()
    assert (cookie["httpOnly"], cookie["sameSite"]) == (True, "Lax")
    assert not list((console.folder / "cwd").iterdir())

    assert page.request.post("/logout", max_redirects=0).status == 303
    assert client(console, cookies={cookie["name"]: cookie["value"]}).get(FILES[0]).status_code == 401
    page.get_by_role("button", name="Search", exact=True).click()
    expect(page).to_have_url(re.compile("/login.*AB12CDE"))


def test_a_key_logs_in_until_it_is_revoked_and_sees_only_what_its_user_may(console):
    with console.channel() as channel:
        access, web = AccessServiceStub(channel), client(console)
        access.SetUser(SetUserRequest(name="keyholder", role=ROLE_CONSUMER, create=True))
        made = access.CreateKey(CreateKeyRequest(user="keyholder"))
        assert "failed" in web.post("/login", data={"key": "é"}).headers["location"]
        assert "failed" in web.post("/login", data={"key": made.secret + "x"}).headers["location"]
        answer = web.post("/login", data={"key": made.secret, "next": "//other.invalid"})
        assert answer.headers["location"] == "/"
        assert made.secret not in answer.headers["set-cookie"] + web.get("/area").text + console.log

        access.SetGrants(SetGrantsRequest(camera="quay", owner="admin", private=True))
        try:
            assert web.get(FILES[0]).status_code == 404
            assert "quay" not in (export := web.get(FILES[1]).text) and "terrace" in export
        finally:
            access.SetGrants(SetGrantsRequest(camera="quay", private=False))
        access.RevokeKey(RevokeKeyRequest(id=made.key.id))
        assert web.get(FILES[1]).status_code == 401


def test_other_sites_are_refused_but_may_link_to_a_page(console):
    web, socket_path = client(console, "admin"), "/_nicegui_ws/socket.io/?EIO=4&transport=polling"
    elsewhere = {"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"}
    assert web.get(socket_path, headers={"origin": console.url}).status_code == 200
    assert web.get(LINK, headers=elsewhere).status_code == 200
    for path, headers in (
        ("/area", {"host": "other.invalid"}),
        ("/area", {"host": "127.0.0.1/area?"}),
        (socket_path, {"origin": "http://other.invalid"}),
        (socket_path, {"origin": "null"}),
        (FILES[0], elsewhere | {"sec-fetch-dest": "image"}),
        (FILES[1], elsewhere),
    ):
        assert web.get(path, headers=headers).status_code == 403, headers
    assert web.post("/logout", headers={"origin": "http://127.0.0.1:1"}).status_code == 403
    assert "elsewhere" not in web.get("/area", headers={"x-forwarded-prefix": "/elsewhere"}).text
    refused = web.get("/export/area?format=csv&area=<b>")
    assert (refused.status_code, "<b>" in refused.text, "&lt;b&gt;" in refused.text) == (400, False, True)


def test_the_console_alone_never_lends_its_own_key_and_shows_the_configured_tiles(visit, console, tmp_path):
    asked, tile = [], io.BytesIO()
    Image.new("RGB", (256, 256), "beige").save(tile, "PNG")

    class Tiles(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append((self.path, self.headers["referer"]))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(tile.getvalue())

    key = console.keys["admin"]
    with ThreadingHTTPServer(("127.0.0.1", 0), Tiles) as tiles:
        threading.Thread(target=tiles.serve_forever, daemon=True).start()
        origin = f"http://127.0.0.1:{tiles.server_port}"
        sections = {
            "server": {"address": console.address, "api_key": key},
            "console": {"tiles": origin + "/{z}/{x}/{y}.png", "attribution": "© <b>Town</b>"},
        }
        with served(tmp_path, "console", variables={"ROADMESH_API_KEY": key}, **sections) as alone:
            assert client(alone).get(FILES[0]).status_code == 401
            page = visit(LINK, "consumer", alone, fresh=True, allow=[origin])
            expect(page.locator(".pin.first b")).to_be_visible()
            expect(page.locator(".leaflet-tile-loaded").first).to_be_visible()
            expect(page.locator(".leaflet-control-attribution")).to_have_text("© <b>Town</b>")
            alone.process.terminate()
            assert (alone.process.wait(60), alone.address) == (0, None)
            assert alone.log == f"The console is at {alone.url}\nStopping\n"
        tiles.shutdown()
    assert all(re.fullmatch(r"(/\d+){3}\.png", path) and sent == f"{alone.url}/" for path, sent in asked)
    assert not (tmp_path / "data").exists()


def test_over_tls_a_compulsory_purpose_is_asked_for_first(visit, tmp_path):
    pem = stack.certificates(tmp_path)
    tls = {"certificate": str(pem.certificate), "key": str(pem.key)}
    with open_store(Config(data=tmp_path / "data")) as store:
        add_user(store, "admin", "admin", PASSWORD)
        town.fill(store)
    sections = {"serve": {"tls": tls | {"ca": str(pem.ca)}}, "console": {"tls": tls}}
    with served(tmp_path, "query,control,console", access={"purpose_required": True}, **sections) as site:
        page = visit(LINK, "admin", site, fresh=True)
        assert site.url.startswith("https://") and page.context.cookies()[0]["secure"]
        expect(page.get_by_role("status")).to_contain_text("State your purpose")
        assert page.request.get(FILES[1]).status == 403
        expect(page.get_by_label("Purpose or case")).to_be_focused()
        page.keyboard.type("7")
        page.get_by_role("button", name="Search", exact=True).click()
        expect(page.locator(".timeline img").first).to_have_js_property("naturalWidth", 120)


def test_an_open_site_is_only_for_this_machine_and_says_when_its_services_stop(visit, tmp_path):
    with served(tmp_path / "mesh", "query,control,console") as mesh:
        assert client(mesh).get("/area", headers={"x-forwarded-for": "192.0.2.1"}).status_code == 403
        assert "failed" in client(mesh).post("/login", data={"key": "anything"}).headers["location"]
        assert "has no users" in refusal(
            "serve", "console", "--server", mesh.address, "--console", "0.0.0.0:0"
        )
        with served(tmp_path / "alone", "console", "--server", mesh.address) as alone:
            page = visit("/area", None, alone)
            expect(page.get_by_text("nothing for you to search yet")).to_be_visible()
            page.get_by_role("button", name="Search", exact=True).click()
            expect(page.locator(".outcome h2").first).to_have_text("No data")
            mesh.process.kill()
            mesh.process.wait()
            page.get_by_role("button", name="Search", exact=True).click()
            expect(page.get_by_role("alert")).to_contain_text("The services did not answer")
            expect(page.get_by_role("button", name="Try again")).to_be_visible()
            assert [client(alone).get(path).status_code for path in ("/area", "/healthz")] == [503, 200]


def test_an_export_that_fails_midway_is_not_passed_off_as_a_whole_file(tmp_path):
    class Breaking(QueryServiceServicer):
        def Export(self, request, context):
            yield ExportResponse(data=b"plate\n")
            raise UnavailableError("the store has gone")

    with (
        open_store(Config(data=tmp_path / "data")) as store,
        serving(Breaking(), AccessService(store, Config()), store=store) as mesh,
        served(tmp_path, "console", "--server", mesh.address) as alone,
        pytest.raises(httpx2.RemoteProtocolError, match="incomplete"),
    ):
        client(alone).get(FILES[1])


def test_a_busy_port_is_an_error_only_if_it_was_asked_for(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken, closed_port() as mesh:
        busy = f"127.0.0.1:{taken.getsockname()[1]}"
        assert f"listen on {busy}: the port is in use" in refusal(
            "serve", "console", "--server", mesh, "--console", busy
        )
        monkeypatch.setattr(server, "DEFAULT_LISTEN", busy)
        with server.listening(Console()) as other:
            assert other.getsockname() != taken.getsockname()


def test_the_console_needs_services_to_call():
    assert "give --server" in refusal("serve", "console")
