import json
import os

from tests.access.sites import PASSWORD, Site
from tests.support import refusal, roadmesh, rows


def test_site_is_set_up_locally_and_then_run_through_its_server(tmp_path):
    local = ("--data", tmp_path)
    assert "typed-here" not in refusal("users", "add", "ann", "typed-here", "--role", "admin", *local)
    assert roadmesh("users", "add", "ann", "--role", "admin", *local, input=PASSWORD + "\r\n").returncode == 0
    [made] = rows("keys", "create", "ann", "--note", "laptop", *local)
    with Site(tmp_path, {"bob": "consumer"}) as site:

        def remote(*args, input=None):
            env = os.environ | {"ROADMESH_API_KEY": made["key"]}
            result = roadmesh(*args, "--server", site.address, "--json", env=env, input=input)
            assert result.returncode == 0, result.stderr
            return [json.loads(line) for line in result.stdout.splitlines()]

        remote("users", "set", "ann", "--password", input=f"{PASSWORD}\nanother password\n")
        assert site.bob.LogIn(user="ann", password="another password").key
        remote("cameras", "add", "=yard", "--private")
        assert site.bob.ListCameras() == []
        [granted] = remote("grants", "set", "--camera", "=yard", "--add", "bob")
        assert (granted["owner"], granted["private"], granted["users"]) == ("ann", True, ["bob"])
        site.bob.Trajectory(plate="AB 1")
        assert remote("audit", "erase", "--plate", "ab1") == [{"erased": 1}]
        [entry] = remote("audit", "list", "--user", "bob")
        assert (entry["action"], entry["terms"]) == ("trajectory", None)
        rows("keys", "revoke", made["id"], *local)
        env = os.environ | {"ROADMESH_API_KEY": made["key"]}
        assert "valid API key" in refusal("users", "list", "--server", site.address, env=env)
    assert rows("audit", "verify", "--hash", entry["hash"], *local)[0]["fault"] is None
    assert "cut short" in refusal("audit", "verify", "--hash", "0" * 64, *local)


def test_reading_a_folder_with_no_store_makes_nothing(tmp_path):
    for command in (["trajectory", "AB1"], ["audit", "list"], ["cameras", "list"]):
        assert rows(*command, "--data", tmp_path / "none") == []
    assert list(tmp_path.iterdir()) == []
