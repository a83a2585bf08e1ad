import pytest
from playwright.sync_api import expect

from roadmesh.client import Client, InputError
from tests.console import town
from tests.console.rig import PASSWORD


def test_user_is_added_makes_a_key_is_audited_and_is_disabled(visit, console):
    users = visit("/users", "admin")
    users.get_by_role("button", name="Add a user").click()
    users.get_by_label("User name").fill("noor")
    users.get_by_label("Password").fill("short")
    users.get_by_role("button", name="Save").click()
    expect(users.get_by_role("alert")).to_contain_text("10")
    users.get_by_label("Password").fill(PASSWORD)
    users.get_by_role("button", name="Save").click()
    expect(users.get_by_role("row", name="noor")).to_contain_text("consumer")

    own = visit("/account", "noor", fresh=True)
    own.get_by_role("button", name="Make a key").click()
    own.get_by_role("form").get_by_role("button", name="Make").click()
    key = own.locator("code").inner_text()
    with Client(console.address, api_key=key, purpose=town.MARKUP) as mesh:
        list(mesh.trajectory("ZZ999"))
        log = visit("/audit", "admin")
        log.get_by_label("User", exact=True).fill("noor")
        log.get_by_role("button", name="Show the newest").click()
        expect(log.get_by_role("row", name="ZZ999")).to_contain_text(town.MARKUP)
        log.get_by_role("button", name="Verify the chain").click()
        expect(log.get_by_text("entries is whole")).to_be_visible()

        users.get_by_role("row", name="noor").get_by_role("button", name="Change").click()
        users.get_by_role("checkbox", name="Disabled").click()
        users.get_by_role("button", name="Save").click()
        expect(users.get_by_role("row", name="noor")).to_contain_text("disabled")
        with pytest.raises(InputError, match="key"):
            mesh.count()
    assert key not in console.log
