"""The checks that a configuration calls for. Only their libraries are imported, before any clock starts."""

from collections.abc import Collection

from roadmesh.config import Config
from roadmesh.doctor.checks import Check


def checks_for(config: Config, only: Collection[str] = ()) -> list[Check]:
    """`only` names the cameras to try. With a server, only that is asked, so that its rules hold."""
    if config.server:
        from roadmesh.doctor import server

        return [server.check(config.server, only)]
    from roadmesh.doctor import cameras, folders, gpu, models, stored

    checks = [folders.disk(config)]
    if config.kafka:
        from roadmesh.doctor import kafka

        checks.append(kafka.check(config, only))
    if config.cassandra:
        from roadmesh.doctor import cassandra

        checks.append(cassandra.check(config.cassandra))
    else:
        checks.append(folders.store(config))
    if config.storage:
        from roadmesh.doctor import storage

        checks.append(storage.check(config.storage))
    elif config.kafka or config.cassandra:
        checks.append(stored.video(config))
    if config.triton:
        from roadmesh.doctor import triton

        checks.append(triton.check(config))
    else:
        checks.append(models.check(config))
    checks += [stored.pipelines(config), gpu.check(config)]
    return checks if config.kafka else [*checks, cameras.in_folder(config, only)]
