"""The real components of a mesh, on loopback and without Docker. docs/stack.md describes them."""

from stack.component import Component
from stack.credentials import Certificates, certificates
from stack.install import StackError, grpcurl
from stack.stack import DEFAULT_FOLDER, Stack

__all__ = ["DEFAULT_FOLDER", "Certificates", "Component", "Stack", "StackError", "certificates", "grpcurl"]
