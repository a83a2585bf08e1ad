"""The sites and the Chromium that the console's tests share."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from roadmesh.config import Config
from roadmesh.store import open_store
from tests.console import town
from tests.console.rig import PASSWORD, ROLES, Tabs, served
from tests.console.workshop import workshop
from tests.rpc.servers import add_user

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-gpu"]


@pytest.fixture(scope="session")
def console(tmp_path_factory):
    """A site with the town's sightings, and a user named after each role. Tests only add to it."""
    folder = tmp_path_factory.mktemp("console")
    with open_store(Config(data=folder / "data")) as store:
        keys = {role: add_user(store, role, role, PASSWORD) for role in ROLES}
        town.fill(store)
    with served(folder) as site:
        site.keys = keys
        yield site


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    with workshop(tmp_path_factory.mktemp("workshop")) as site:
        yield site


@pytest.fixture(scope="module")
def browser():
    """Playwright runs an event loop in this thread, so it must end before other modules' tests."""
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no chromium on PATH; run `make browser`")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_QUIET)


@pytest.fixture(scope="module")
def _tabs(browser):
    return Tabs(browser)


@pytest.fixture
def visit(_tabs, console):
    """Opens a page: `visit("/search", "consumer")`. See `Tabs.open`.

    The test fails on a script error, a request to another host, or a traceback in the server's log.
    """
    yield from _visiting(_tabs, console)


@pytest.fixture
def enter(_tabs, shop):
    """As `visit`, on the site with plug-ins and kept video."""
    yield from _visiting(_tabs, shop)


def _visiting(tabs, usual):
    logged = len(usual.log)
    yield lambda path, user="admin", site=usual, **options: tabs.open(site, path, user, **options)
    assert tabs.close() == []
    assert "Traceback" not in usual.log[logged:]
    assert "in the console:" not in usual.log[logged:]
