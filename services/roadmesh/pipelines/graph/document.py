"""A pipeline's YAML as plain values, with the line of each."""

import codecs
from dataclasses import dataclass, field
from typing import Any

import yaml

from roadmesh.config.loader import Loader
from roadmesh.pipelines.graph.values import Fault

MAX_BYTES = 65_536
_MAX_VALUES, _MAX_DEPTH = 10_000, 12
_PLAIN_TAGS = (":null", ":str", ":seq", ":map", ":merge")

Path = tuple[str | int, ...]


class UnreadableError(Exception):
    def __init__(self, message: str, line: int | None = None) -> None:
        self.fault = Fault(message, line=line)


class _Composer(Loader):
    """Lets a repeated key through, so that it can be reported with its node."""

    compose_mapping_node = yaml.SafeLoader.compose_mapping_node


@dataclass
class Document:
    """Scalars stay text, as in the configuration."""

    value: Any = None
    faults: list[Fault] = field(default_factory=list)
    _lines: dict[Path, int] = field(default_factory=dict)
    _count: int = 0

    @classmethod
    def of(cls, text: str) -> "Document":
        document = cls()
        try:
            # JSON is YAML, except that it may be indented with tabs.
            composer = _Composer(text.replace("\t", " ") if text.lstrip().startswith("{") else text)
            root = composer.get_single_node()
            document.value = None if root is None else document._walk(composer, root, (), 0)
        except yaml.reader.ReaderError as error:
            line = text.count("\n", 0, error.position) + 1
            raise UnreadableError("not text: it has a control character", line) from None
        except yaml.MarkedYAMLError as error:
            cause = ", ".join(filter(None, (error.context, error.problem)))
            cause = "indent with spaces, and not with tabs" if r"character '\t'" in cause else cause
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            raise UnreadableError(f"not valid YAML: {cause}", line) from None
        except (UnicodeError, ValueError, OverflowError):
            raise UnreadableError("not valid YAML: an escape in quotes stands for no character") from None
        except RecursionError:
            raise UnreadableError(f"nested more than {_MAX_DEPTH} deep") from None
        return document

    def line(self, *path: str | int) -> int:
        """Of the value, or else of the nearest that holds it."""
        return next(
            (self._lines[path[:end]] for end in range(len(path), 0, -1) if path[:end] in self._lines), 1
        )

    def refuse(self, message: str, *path: str | int, line: int | None = None) -> None:
        node = str(path[1])[:63] if len(path) > 1 and path[0] == "nodes" else None
        self.faults.append(Fault(message, node, line or self.line(*path)))

    def _walk(self, composer: _Composer, node: yaml.Node, path: Path, depth: int) -> Any:
        line = node.start_mark.line + 1
        self._count += 1
        self._lines.setdefault(path, line)
        if self._count > _MAX_VALUES:
            raise UnreadableError(
                f"it has more than {_MAX_VALUES:,} values, with its aliases written out", line
            )
        if depth > _MAX_DEPTH:
            raise UnreadableError(f"nested more than {_MAX_DEPTH} deep", line)
        if not node.tag.endswith(_PLAIN_TAGS):
            raise UnreadableError("a pipeline has no tags; put a value that begins with ! in quotes", line)
        if isinstance(node, yaml.ScalarNode):
            return None if node.tag.endswith(":null") else composer.construct_scalar(node)
        if isinstance(node, yaml.SequenceNode):
            return [self._walk(composer, item, (*path, i), depth + 1) for i, item in enumerate(node.value)]
        values: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for key, value in node.value:
            line = key.start_mark.line + 1
            if not isinstance(key, yaml.ScalarNode):
                raise UnreadableError("a key should be a word", line)
            if key.tag.endswith(":merge") and isinstance(value, yaml.MappingNode):
                merged |= self._walk(composer, value, (*path, "<<"), depth + 1)
            elif (name := composer.construct_scalar(key)) in values:
                first = self.line(*path, name)
                self.refuse(f"{name[:63]} is given twice, first on line {first}", *path, name, line=line)
            else:
                self._lines[*path, name] = line
                values[name] = self._walk(composer, value, (*path, name), depth + 1)
        return merged | values


def as_text(given: str | bytes) -> str:
    raw = given.encode(errors="surrogatepass") if isinstance(given, str) else given
    if len(raw) > MAX_BYTES:
        raise UnreadableError(f"a pipeline may be at most {MAX_BYTES:,} bytes")
    encoding = "utf-16" if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
    try:
        # Web pages indent with no-break spaces, and copying keeps them.
        return raw.decode(encoding).replace("\N{NO-BREAK SPACE}", " ")
    except UnicodeDecodeError as error:
        raise UnreadableError(
            "not UTF-8 text; save it as UTF-8", raw.count(b"\n", 0, error.start) + 1
        ) from None
