"""The `storage` section."""

import re
from pathlib import Path
from typing import Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from roadmesh.config.section import File, Secret, Section, located

S3 = "s3://"
_BUCKET_URL = re.compile(r"s3://[a-z0-9][a-z0-9.-]{1,61}[a-z0-9](/(?!\.\.?(/|$))[\w.=-]+)*", re.ASCII)
_ENDPOINT = re.compile(r"https?://([\w.-]+|\[[0-9a-f:]+\])(:(?P<port>\d{1,5}))?", re.ASCII)
_KEY = re.compile(r"[!-~]+")


def bucket_url(text: str) -> str | None:
    """None for a folder. No message repeats the text, in which somebody may have put a key."""
    if not (scheme := re.match(r"\s*([a-z][a-z0-9]+):/", text, re.IGNORECASE)):
        return None
    url = scheme[1].lower() + text[scheme.end(1) :].strip().rstrip("/")
    if not _BUCKET_URL.fullmatch(url):
        raise ValueError(
            "should be a folder, or s3://BUCKET/PREFIX with the bucket in lower case and no spaces; "
            "the server's address belongs in storage.endpoint"
        )
    return url


class Storage(Section):
    url: str = Field(pattern=r"\S")
    """`s3://BUCKET[/PREFIX]`, or a folder's absolute path."""
    endpoint: str | None = None
    region: str = Field(default="us-east-1", pattern=r"^[\w-]+$")
    access_key: Secret | None = None
    secret_key: Secret | None = None
    ca: File | None = None

    @field_validator("url")
    @classmethod
    def _locate(cls, text: str, info: ValidationInfo) -> str:
        if min(text) < " ":
            raise ValueError("has a control character; put backslashes inside 'single' quotes")
        return bucket_url(text) or str(located(Path(text), info).absolute())

    @field_validator("endpoint")
    @classmethod
    def _origin(cls, text: str) -> str:
        found = _ENDPOINT.fullmatch(text.strip().rstrip("/").lower())
        if not found or int(found["port"] or 0) >= 2**16:
            raise ValueError("should be https://HOST[:PORT] or http://HOST[:PORT], with no bucket or key")
        return found[0]

    @model_validator(mode="after")
    def _complete(self) -> Self:
        keys = {"access_key": self.access_key, "secret_key": self.secret_key}
        if not self.is_bucket:
            if extra := sorted(self.model_fields_set - {"url"}):
                raise ValueError(f"{extra[0]} is for a bucket, and url is a folder; begin it with {S3}")
            return self
        for name, key in keys.items():
            # With none, the library would ask the cloud's metadata address for some.
            if not (key and key.get_secret_value()):
                raise ValueError(f"a bucket needs {name}")
            if not _KEY.fullmatch(key.get_secret_value()):
                raise ValueError(f"{name} has a space, a line break or a letter that is not ASCII")
        if self.ca and (self.endpoint or "").startswith("http:"):
            raise ValueError("ca needs an endpoint that begins with https://")
        return self

    @property
    def is_bucket(self) -> bool:
        return self.url.startswith(S3)
