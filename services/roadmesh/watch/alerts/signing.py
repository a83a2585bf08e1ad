"""Messages as the Standard Webhooks specification has them."""

import hmac
import json
from base64 import b64encode
from collections.abc import Mapping

from roadmesh.domain.times import format_time, now_ms
from roadmesh.v1.stored_alerts_pb2 import StoredWebhook


def secret_of(key: bytes) -> str:
    return f"whsec_{b64encode(key).decode()}"


def body_of(kind: str, time_ms: int, data: Mapping[str, object]) -> bytes:
    return json.dumps({"type": kind, "timestamp": format_time(time_ms), "data": data}).encode()


def signed_headers(hook: StoredWebhook, message_id: str, body: bytes) -> dict[str, str]:
    time_ms = now_ms()
    keys = [hook.key, hook.old_key] if time_ms < hook.old_key_until_ms else [hook.key]
    content = f"{message_id}.{time_ms // 1000}.".encode() + body
    signatures = (f"v1,{b64encode(hmac.digest(key, content, 'sha256')).decode()}" for key in keys)
    return {
        "content-type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": str(time_ms // 1000),
        "webhook-signature": " ".join(signatures),
    }
