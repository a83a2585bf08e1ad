"""`roadmesh` with its checkpointing broken: stages resume at the right offset, but without their state."""

from unittest.mock import patch
from uuid import uuid4

from roadmesh.cli.main import main
from roadmesh.recognize.stage import RecognizeStage
from roadmesh.track.stage import TrackStage
from roadmesh.watch.alerts import publisher
from roadmesh.watch.standing.stage import WatchStage

with (
    patch.object(TrackStage, "restore"),
    patch.object(RecognizeStage, "restore"),
    patch.object(WatchStage, "restore"),
    patch.object(publisher, "_KEY", uuid4().hex),  # It does not find how far the topic of alerts has got.
):
    main()
