"""A private camera, upload and import, through the real pipeline, against every RPC that reads."""

import grpc
import pytest

from roadmesh.config.rpc import Server
from roadmesh.ingest.plan import PlanOptions, plan_recordings
from roadmesh.mesh.placement import SERVICES
from roadmesh.pipelines.graph import VEHICLES_YAML
from roadmesh.push.recordings import send_recordings
from tests.access.sites import METHODS, Site, plates, row
from tests.scenes import film, passing
from tests.support import eventually

NOON_MS = 1_772_366_400_000
AREA = {"south": 50, "west": -2, "north": 54, "east": 2}
SECRETS = {"camera": "KL482MN", "upload": "RT735XW", "import": "HD619PA"}
_DO_NOT_READ = """
    LogIn LogOut GetCaller SetUser CreateKey ListKeys RevokeKey SetGrants RegisterCamera PauseCameras
    ResumeCameras RemoveCameras PushVideo PushFrame Import Detect Recognize GetStatus
    AddQuery RemoveQuery ImportWatchlist RemoveWatchlist SetLayout GetRegistry CheckPipeline
    PublishPipeline WithdrawPipeline KeepVideo FindVehicles"""
_FOR_OTHER_ROLES = """
    ListUsers RemoveUser ReadAudit VerifyAudit EraseAuditTerms ImportCameras CreateHold ListHolds ExportHold
    ReleaseHold ExportPlate ErasePlate SetWebhook ListWebhooks RemoveWebhook TestWebhook
    ExportTrainingSet"""
READ = "SELECT Object FROM Data_stream WHERE Object.plate IS NOT NULL"


def upload(site, user, folder, plate, camera, at, private):
    clip = film(folder / f"{camera}-{plate}.mp4", [passing(plate, 2)], 6)
    options = PlanOptions(camera=camera, at=at, start_ms=NOON_MS)
    [recordings] = plan_recordings([clip], options).streams
    send_recordings(Server(address=site.address, api_key=site.keys[user]), recordings, private=private)
    id = recordings[0].id
    eventually(lambda: site.ann.Runs(recordings=[id]).runs[id].finished)
    return id


def questions(recordings, crops, alerts):
    every = {"area": AREA, "period": {"from_ms": NOON_MS - 3_600_000, "to_ms": NOON_MS + 3_600_000}}
    names = ["stakeout", "witness", "lot-a", "gate"]
    searches = [
        ("Sightings", {}),
        ("Search", {}),
        ("Count", every | {"split": True, "step": "15m"}),
        ("Congestion", every | {"rows": 4, "cols": 4, "delay": True}),
        ("Journeys", {}),
        ("Clones", {}),
        ("Companions", {"plate": "TOWN1", "min_places": 1}),
        *[("Sightings", {"camera": name}) for name in names],
        *[("Count", {"filter": {"camera": name}}) for name in names],
        *[
            (name, {"plate": plate})
            for name in ("Trajectory", "Clones")
            for plate in (*SECRETS.values(), "TOWN1")
        ],
        *[("Search", {"plate": plate[:4] + "*"}) for plate in SECRETS.values()],
        *[("Search", {"plate": plate[:-1], "near": True}) for plate in SECRETS.values()],
    ]
    return [
        *searches,
        *[("Export", {"format": "FORMAT_CSV", name.lower(): fields}) for name, fields in searches],
        *[("GetCrop", {"sighting_id": id}) for id in crops],
        *[("GetLatestFrame", {"camera": name}) for name in names],
        *[(name, {"recordings": recordings}) for name in ("Runs", "RecordingSightings")],
        *[
            (name, {})
            for name in ("GetExtent", "ListCameras", "ListCameraHealth", "ListGrants", "ListRecordings")
        ],
        ("GetHealth", {}),
        *[("AcceptView", {"camera": name}) for name in names],
        *[("Amend", {"recording": id, "remove": True, "dry_run": True}) for id in recordings],
        *[
            (name, {})
            for name in ("ListQueries", "ExplainQueries", "ListWatchlists", "ListAlerts", "CountCrossings")
        ],
        *[("ListAlerts", {"filter": {"plate": plate}}) for plate in SECRETS.values()],
        ("SubscribeAlerts", {"cursor": "0", "with_historical": True}),
        *[("GetAlertCrop", {"id": id}) for id in alerts],
        *[("ReviewAlert", {"id": id, "verdict": "VERDICT_CONFIRMED"}) for id in alerts],
        ("TryQuery", {"text": "SELECT Object FROM Sightings", "period": every["period"]}),
        *[(name, {"camera": "stakeout"}) for name in ("GetLayout", "CountCrossings")],
        ("ListEntries", {"watchlist": "informers"}),
        ("ChangeEntries", {"watchlist": "informers", "add": [entry("EVE1")]}),
        ("SetWatchlist", {"watchlist": {"name": "informers"}}),
    ]


def platform_questions(site, sightings, alerts):
    """dev runs a pipeline on the stakeout, both live and as a task, and corrects one of its sightings."""
    task = site.dev.CreateTask(pipeline="vehicles", video={"recordings": site.recordings[:1]}).task.id
    eventually(lambda: site.dev.ListTaskResults(id=task) and site.dev.GetTask(id=task).task.ended_ms)
    eventually(lambda: any(page.results for page in site.dev.ReadResults(pipeline="seen")))
    site.dev.Correct(sighting_id=sightings[0], color="green", reason="repainted")
    [correction] = site.dev.GetFeedback(sighting_id=sightings[0]).entries
    hour = {"from_ms": NOON_MS, "to_ms": NOON_MS + 60_000}
    subscription = {"pipeline": "seen", "cameras": ["stakeout"]}
    return [
        *[
            (name, {})
            for name in ("ListPipelines", "ListSubscriptions", "ListTasks", "ListVideo", "ListFeedback")
        ],
        ("GetPipeline", {"name": "seen"}),
        *[(name, subscription) for name in ("Subscribe", "RetrySubscription")],
        *[("ReadResults", {"pipeline": "seen", "camera": name}) for name in (None, "stakeout")],
        (
            "CreateTask",
            {"pipeline": "vehicles", "video": {"recordings": site.recordings[:1]}, "resume": True},
        ),
        *[(name, {"id": task}) for name in ("GetTask", "ListTaskResults")],
        ("ExportTaskResults", {"id": task, "format": "FORMAT_CSV"}),
        *[
            (name, {"sighting_id": id})
            for name in ("GetClip", "GetFeedback", "GetPicture", "Similar")
            for id in sightings
        ],
        *[("GetClip", {"alert_id": id}) for id in alerts[:1]],
        *[("GetClip", {"camera": name, "period": hour}) for name in ("stakeout", "gate")],
        ("ExportCase", {"sighting_ids": sightings[:1]}),
        ("FindCase", {"manifest_sha256": "0" * 64, "made_ms": NOON_MS}),
        ("Correct", {"sighting_id": sightings[1], "label": "bus"}),
        ("Judge", {"sighting_id": sightings[0], "candidate_id": sightings[1], "same": False}),
        ("Undo", {"entry_id": correction.id}),
        *[(name, {"id": task}) for name in ("CancelTask", "RetryTask", "RemoveTask")],
        ("Unsubscribe", subscription | {"owner": "dev"}),
        ("RemoveVideo", {"recording": site.recordings[1]}),
    ]


def entry(plate):
    return {"plate": plate, "reason": "tip-off", "expires_ms": 2**62}


def watch(site):
    """The town's query alerts everyone, so only their sources hide its alerts. dev's are for nobody else."""
    site.ann.AddQuery(query={"name": "town", "text": READ, "audience": {"everyone": True}})
    site.dev.AddQuery(query={"name": "suspects", "text": f"{READ} AND Object.plate = '{SECRETS['camera']}'"})
    site.dev.ChangeEntries(watchlist="informers", add=map(entry, SECRETS.values()))
    line = {"name": "tripwire", "points": [{"x": 0.5, "y": 0}, {"x": 0.5, "y": 1}]}
    alerting = {"alert_left_to_right": True, "alert_right_to_left": True}
    site.dev.SetLayout(camera="stakeout", layout={"lines": [line | alerting]})


def alert_ids(connection):
    return [one.id for page in connection.ListAlerts() for one in page.alerts]


def answer(connection, name, fields):
    try:
        if name == "SubscribeAlerts":  # It never ends.
            end = int(connection.ListAlerts()[0].cursor)
            given = [next(pages := connection.open(name, [fields]))]
            while int(given[-1].cursor) < end:
                given.append(next(pages))
            pages.cancel()
            return given
        return getattr(connection, name)(**fields)
    except grpc.RpcError as error:
        has_ended = name in ("CancelTask", "RetryTask") and "succeeded" in error.details()
        assert has_ended or error.code().name in ("NOT_FOUND", "PERMISSION_DENIED"), (name, error)
        return error.code().name


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    """The town's gate, and dev's case. That lies north of 53°, but for an upload and rows at the gate."""
    folder = tmp_path_factory.mktemp("case")
    services = [name for name in SERVICES if name != "console"]
    with Site(folder / "data", services=services, works=True, video={"keep_days": 1}) as site:
        site.ann.RegisterCamera(camera={"id": "gate"})
        site.ann.SetGrants(camera="gate", add_users=["dev"])
        site.ann.Import(rows=[row("TOWN1", "gate", time_ms=NOON_MS)])
        site.dev.RegisterCamera(
            camera={"id": "stakeout", "position": {"lat": 53.25, "lon": 1.25}}, private=True
        )
        watch(site)
        site.dev.PublishPipeline(yaml=VEHICLES_YAML.replace("name: vehicles", "name: seen"))
        site.dev.Subscribe(pipeline="seen", cameras=["stakeout"])
        places = [("gate", 51.5, 1), ("lot-a", 53.5, 2), ("lot-b", 53.51, 200)]
        rows = [
            row(plate, camera, lat=lat, time_ms=NOON_MS + 1000 * seconds)
            for camera, lat, seconds in places
            for plate in (SECRETS["import"], "TOWN1")
        ]
        site.recordings = [
            upload(site, "dev", folder, SECRETS["camera"], "stakeout", (53.25, 1.25), private=False),
            upload(site, "dev", folder, SECRETS["upload"], "witness", (53.75, 1.75), private=True),
            upload(site, "dev", folder, SECRETS["upload"], "gate", (51.5, -0.12), private=True),
            site.dev.Import(rows=rows, source="lots.csv", private=True).recording,
        ]
        seen = [
            one
            for page in site.dev.RecordingSightings(recordings=site.recordings[:3])
            for one in page.sightings
        ]
        eventually(lambda: len(alert_ids(site.dev)) == 3 + 3 + 1 + 1)  # town, informers, suspects, tripwire
        eventually(lambda: all(id in str(site.dev.ListVideo()) for id in site.recordings[:3]))
        ids, alerts = [one.id for one in seen], alert_ids(site.dev)
        site.asked = questions(site.recordings, ids, alerts) + platform_questions(site, ids, alerts)
        yield site


def test_every_rpc_is_asked_or_known_not_to_read(case):
    assert {name for name, _ in case.asked} == METHODS.keys() - {
        *_DO_NOT_READ.split(),
        *_FOR_OTHER_ROLES.split(),
    }


def test_others_learn_nothing_that_they_did_not_ask_with(case):
    words = [*SECRETS.values(), *case.recordings, "stakeout", "witness", "lot-a", "lot-b", "lots.csv", ".mp4"]
    words += [": 53.25", ": 53.5", ": 53.75", "jpeg:", "suspects", "informers", "tip-off", "tripwire"]
    words += ["repainted", "ftyp"]  # The latter begins an MP4 file.
    told_the_owner = set()
    for name, fields in case.asked:
        unasked = [word for word in words if word not in str(fields)]
        eves, owners = (str(answer(user, name, fields)) for user in (case.eve, case.dev))
        assert [word for word in unasked if word in eves] == [], (name, fields)
        if fields.keys() & {"id", "sighting_id", "sighting_ids", "alert_id", "entry_id"}:
            assert eves == "NOT_FOUND", (name, fields)
        told_the_owner |= {word for word in unasked if word in owners}
    assert told_the_owner == set(words)


def test_others_find_only_the_towns_sighting(case):
    eve = case.eve
    assert plates(eve.Sightings()) == plates(eve.Trajectory(plate="TOWN1")) == ["TOWN1"]
    assert not eve.Clones().findings and case.dev.Clones().findings
    assert not eve.Runs(recordings=case.recordings).runs
    assert [eve.Count(filter={"camera": name}).vehicles for name in ("stakeout", "witness", "gate")] == [
        0,
        0,
        1,
    ]
    assert eve.Sightings()[0].coverage.hidden_sources
    for id in case.recordings:
        assert answer(eve, "SetGrants", {"recording": id}) == answer(eve, "SetGrants", {"recording": "no"})
        amendment = {"remove": True, "dry_run": True}
        assert answer(eve, "Amend", {"recording": id} | amendment) == answer(
            eve, "Amend", {"recording": "no"} | amendment
        )


def test_case_is_in_nobodys_counts_unless_they_name_its_camera(case):
    for user in (case.ann, case.dev):
        assert user.Count().vehicles == 1
        assert (
            sum(cell.vehicles for page in user.Congestion(area=AREA, rows=4, cols=4) for cell in page.cells)
            == 1
        )
        assert user.Count(filter={"camera": "stakeout"}).vehicles == 1


def test_each_grant_shows_only_its_source_until_it_ends(case):
    sources = {
        "camera": {"camera": "stakeout"},
        "upload": {"recording": case.recordings[1]},
        "import": {"recording": case.recordings[3]},
    }
    for kind, source in sources.items():
        case.dev.SetGrants(**source, add_users=["bob"])
        assert set(plates(case.bob.Sightings())) == {"TOWN1", SECRETS[kind]}
        case.dev.SetGrants(**source, remove_users=["bob"])
    assert plates(case.bob.Sightings()) == ["TOWN1"]
