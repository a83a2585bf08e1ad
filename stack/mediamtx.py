"""mediamtx: takes video by RTSP, RTMP or SRT, and serves it by any of them."""

from pathlib import Path

import yaml

from stack.component import HOST, Component, listening
from stack.credentials import USERNAME, password_file
from stack.install import conda_program


class Mediamtx(Component):
    """Anyone may publish to any path. Reading one that begins with `_` takes `username` and `password`."""

    name = "mediamtx"
    username = USERNAME

    @property
    def password(self) -> str:
        return password_file(self.secrets).read_text()

    def rtsp_url(self, path: str) -> str:
        """Over TCP only."""
        return f"rtsp://{self.address}/{path}"

    def rtmp_url(self, path: str) -> str:
        return f"rtmp://{HOST}:{self.port('rtmp')}/{path}"

    def srt_url(self, path: str, action: str = "publish") -> str:
        """The other action is `read`."""
        return f"srt://{HOST}:{self.port('srt')}?streamid={action}:{path}"

    def command(self) -> list[str | Path]:
        anyone = [{"action": "publish"}, {"action": "api"}, {"action": "read", "path": "~^[^_]"}]
        settings = {
            "authInternalUsers": [
                {"user": "any", "permissions": anyone},
                {"user": self.username, "pass": self.password, "permissions": [{"action": "read"}]},
            ],
            "rtspAddress": self.address,
            "rtspTransports": ["tcp"],
            "rtmpAddress": f"{HOST}:{self.port('rtmp')}",
            "srtAddress": f"{HOST}:{self.port('srt')}",
            "api": True,
            "apiAddress": f"{HOST}:{self.port('api')}",
            "hls": False,
            "webrtc": False,
            "paths": {"all_others": None},
        }
        (self.folder / "mediamtx.yml").write_text(yaml.safe_dump(settings))
        return [conda_program("mediamtx", "1.17.1"), "mediamtx.yml"]

    def ready(self) -> bool:
        return listening(self.port("api"))  # It is opened last.
