"""Shared storage: a folder or an S3 bucket. Import it only where `storage` is set, to spare the others."""

from roadmesh.storage.blobs import Blobs

__all__ = ["Blobs"]
