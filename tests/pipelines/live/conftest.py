from tests.pipelines.live.sites import backend, clip, plugins, segments  # noqa: F401
