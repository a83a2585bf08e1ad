"""A real `roadmesh serve`, and browser tabs on its console."""

import json
import os
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import yaml
from playwright.sync_api import expect

from roadmesh import rpc
from roadmesh.config.rpc import Server
from tests.support import COMMAND

ROLES = ("admin", "developer", "consumer")
PASSWORD = "correct horse battery"
LAPTOP, PHONE = {"width": 1366, "height": 768}, {"width": 390, "height": 844}


@dataclass
class Served:
    folder: Path
    process: subprocess.Popen
    url: str
    address: str
    keys: dict = field(default_factory=dict)

    @property
    def log(self):
        return (self.folder / "serve.log").read_text()

    def channel(self, user="admin"):
        return rpc.channel(Server(address=self.address, api_key=self.keys.get(user)))


@contextmanager
def served(folder, *arguments, variables={}, **sections):  # noqa: B006
    """It runs in the empty folder `cwd`."""
    (folder / "cwd").mkdir(parents=True)
    (folder / "site.yaml").write_text(yaml.safe_dump({"detector": "background", "data": "data"} | sections))
    ports = ["--listen", "127.0.0.1:0", "--console", "127.0.0.1:0"]
    command = [*COMMAND, "serve", *ports, *arguments, "--config", folder / "site.yaml", "--json"]
    # NiceGUI behaves otherwise where it sees pytest's variables.
    env = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST")} | variables
    with (
        (folder / "serve.log").open("w") as log,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, cwd=folder / "cwd", env=env) as process,
    ):
        try:
            line = process.stdout.readline()
            assert line, (folder / "serve.log").read_text()
            yield Served(folder, process, json.loads(line)["console"], json.loads(line)["address"])
        finally:
            process.kill()


class Tabs:
    """A user's tabs share a browser profile, and so its cache of scripts and its session."""

    def __init__(self, browser):
        self._browser, self._profiles, self._opened, self._faults = browser, {}, [], []

    def open(self, site, path, user, size=LAPTOP, password=PASSWORD, fresh=False, allow=()):
        """No user is no log-in. `fresh` gives a session of its own, to log out or to set a purpose in."""
        shared = user and not fresh
        profile = self._profiles.get((site.url, user)) if shared else None
        if profile is None:
            profile = self._browser.new_context(base_url=site.url, ignore_https_errors=True)
            profile.set_default_timeout(60_000)
            if user:
                profile.request.post("/login", form={"user": user, "password": password}, max_redirects=0)
            if shared:
                self._profiles[site.url, user] = profile
        page = profile.new_page()
        self._opened.append(page if shared else profile)
        page.set_viewport_size(size)
        ours = (f"{site.url}/", "data:", "blob:", *allow)
        page.on("request", lambda sent: sent.url.startswith(ours) or self._faults.append(sent.url))
        page.on("pageerror", lambda error: self._faults.append(error.stack))
        page.on("console", lambda said: "Content Security" in said.text and self._faults.append(said.text))
        page.goto(path)
        return settled(page)

    def close(self):
        """Gives what went wrong in them."""
        while self._opened:
            self._opened.pop().close()
        faults, self._faults = self._faults, []
        return faults


def settled(page):
    """Once it is connected, and nothing is loading."""
    page.wait_for_function("window.did_handshake || document.querySelector('main.lone')")
    expect(page.locator("[aria-busy=true]")).to_have_count(0)
    return page


def press(place, name):
    place.get_by_role("button", name=name, exact=True).click()


def fill(place, **fields):
    for label, value in fields.items():
        place.get_by_label(label, exact=True).fill(value)


def submit(page, action, **fields):
    fill(dialog := page.get_by_role("dialog"), **fields)
    press(dialog, action)
    expect(dialog).to_have_count(0)


def pick(page, label, option):
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option).click()
    if page.locator("[role=listbox][aria-multiselectable=true]").count():
        page.keyboard.press("Tab")
    expect(page.get_by_role("listbox")).to_have_count(0)


def fits_a_phone(page):
    page.set_viewport_size(PHONE)
    page.wait_for_function("document.documentElement.scrollWidth <= innerWidth")
    page.set_viewport_size(LAPTOP)
