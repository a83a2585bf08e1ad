"""`roadmesh` with its checkpointing broken: stages resume at the right offset, but without their state."""

from unittest.mock import patch

from roadmesh.cli.main import main
from roadmesh.recognize.stage import RecognizeStage
from roadmesh.track.stage import TrackStage

with patch.object(TrackStage, "restore"), patch.object(RecognizeStage, "restore"):
    main()
