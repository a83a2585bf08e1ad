"""The library's errors in words. A server's reply is never repeated, since it may quote a key."""

import os
import re

from roadmesh.config.storage import Storage

_CAUSES = {
    "NoSuchBucket": "there is no such bucket; make it, or correct storage.url",
    "InvalidAccessKeyId": "the server does not know storage.access_key",
    "SignatureDoesNotMatch": "the server refuses storage.secret_key",
    "RequestTimeTooSkewed": "this machine's clock is too far from the server's",
    "AuthorizationHeaderMalformed|PermanentRedirect|without LOCATION": "storage.region is not the bucket's",
    "AccessDenied|403 Forbidden|401 Unauthorized": (
        "access is denied; the keys must be allowed to read, write, list and delete in this bucket, "
        "and it must exist"
    ),
    "InvalidCertificate": "its certificate is not trusted for this name; name its authority in storage.ca",
    "InvalidContentType": "it does not speak TLS; begin storage.endpoint with http://",
    "HTTP request to an HTTPS": "it speaks only TLS; begin storage.endpoint with https://",
    "ConnectionRefused": "the connection is refused; is the server running at storage.endpoint?",
    "dns error": "its host name is not known; check storage.endpoint",
    "TimedOut|timed out": "it does not answer in time",
}


def is_absent_object(error: FileNotFoundError) -> bool:
    """A missing bucket raises the same, and so does a web server that is not S3."""
    return "404" not in _status(str(error)) or "NoSuchKey" in str(error)


def explained(error: Exception, config: Storage) -> str:
    text = str(error)
    if config.is_bucket:
        for pattern, cause in _CAUSES.items():
            if re.search(pattern, text):
                return cause
        if status := _status(text):
            code = re.search(r"<Code>([A-Za-z]{1,40})</Code>", text)
            return f"the server answers {status}" + (f" ({code[1]})" if code else "; is it an S3 server?")
    if isinstance(error, FileExistsError):
        return "it is a file, and must be a folder"
    if number := re.search(r"\[Errno (\d+)\]|os error (\d+)|code: (\d+),", text):
        return os.strerror(int(next(filter(None, number.groups()))))
    return "the connection failed, or the reply was not S3's" if config.is_bucket else text.partition("\n")[0]


def _status(text: str) -> str:
    found = re.search(r"status code: (\d{3})", text)
    return found[1] if found else ""
