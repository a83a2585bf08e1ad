"""SeaweedFS: an S3 server, which demands keys."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

from stack.component import HOST, Component, listening
from stack.credentials import certificates, password_file
from stack.install import conda_program

BUCKET = "roadmesh"
_PARTS = ("master", "volume", "filer", "s3")
_ACCESS_KEY = "ROADMESHSTACKACCESS"


class Seaweedfs(Component):
    name = "seaweedfs"

    def settings(self, prefix: str = "", secure: bool = False) -> dict[str, Any]:
        settings = {
            "url": f"s3://{BUCKET}/{prefix}".rstrip("/"),
            "endpoint": f"https://{HOST}:{self.port('secure')}" if secure else f"http://{self.address}",
            "access_key": _ACCESS_KEY,
            "secret_key": {"file": str(password_file(self.secrets))},
        }
        return settings | ({"ca": str(certificates(self.secrets).ca)} if secure else {})

    def command(self) -> list[str | Path]:
        keys = {"accessKey": _ACCESS_KEY, "secretKey": password_file(self.secrets).read_text()}
        # Not Admin, for whom it makes any bucket that is written to.
        user = {"name": "roadmesh", "credentials": [keys], "actions": ["Read", "Write", "List"]}
        (self.folder / "s3.json").write_text(json.dumps({"identities": [user]}))
        tls = certificates(self.secrets)
        options = {
            "dir": self.folder,
            "ip": HOST,
            "master.peers": "none",  # It then elects itself at once.
            "master.telemetry": "false",
            "master.volumeSizeLimitMB": 1024,
            "volume.max": 100,
            "volume.minFreeSpace": "100MiB",
            "volume.preStopSeconds": 0,
            "filer.localSocket": "filer.sock",
            "s3.localSocket": "s3.sock",
            "s3.config": "s3.json",
            "s3.port.iceberg": 0,
            "s3.port.https": self.port("secure"),
            "s3.cert.file": tls.certificate,
            "s3.key.file": tls.key,
        }
        for part in _PARTS:
            options[f"{part}.port"] = self.port("main" if part == "s3" else part)
            options[f"{part}.port.grpc"] = self.port(f"{part}-grpc")
        weed = conda_program("seaweedfs", "4.18").with_name("weed")
        return [weed, "server", "-s3", *(f"-{name}={value}" for name, value in options.items())]

    def environment(self) -> Mapping[str, str]:
        return {
            # It would make an administrator of these.
            "AWS_ACCESS_KEY_ID": "",
            "AWS_SECRET_ACCESS_KEY": "",
            "WEED_MASTER_VOLUME_GROWTH_COPY_1": "1",  # One volume at a time, and not seven.
        }

    def kill(self) -> None:
        """It leaves sockets behind, whose place cannot be set."""
        was_running = self.running
        super().kill()
        for part in _PARTS if was_running else ():
            Path(f"/tmp/seaweedfs-{part}-grpc-{self.port(f'{part}-grpc')}.sock").unlink(missing_ok=True)

    def ready(self) -> bool:
        """A bucket is a folder of its filer's. It stores one file at once, and a second only after 15 s."""
        if listening(self.port()) and listening(self.port("secure")):
            with suppress(OSError):
                url = f"http://{HOST}:{self.port('filer')}/buckets/{BUCKET}/ready"
                write = Request(url, b"ready", method="PUT")
                for request in (write, write, Request(url, method="DELETE")):
                    build_opener(ProxyHandler({})).open(request, timeout=30).close()
                return True
        return False
