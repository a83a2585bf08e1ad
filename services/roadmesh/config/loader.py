"""YAML as people mean it."""

import re
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import ValidationError

from roadmesh.config.section import Section, faults
from roadmesh.domain.errors import InputError

_S = TypeVar("_S", bound=Section)


class Loader(yaml.SafeLoader):
    """Leaves values as text, for the models to convert: YAML 1.1 reads a bearing of 045 as 37."""

    yaml_implicit_resolvers = {
        first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }
    yaml_constructors = {
        tag: construct
        for tag, construct in yaml.SafeLoader.yaml_constructors.items()
        if tag is None or tag.endswith((":null", ":str", ":seq", ":map"))
    }

    def construct_scalar(self, node: Any) -> str:
        """JSON escapes an emoji as two surrogates, which PyYAML leaves apart."""
        text = str(super().construct_scalar(node))
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        """PyYAML would silently keep the last of two equal keys."""
        node = super().compose_mapping_node(anchor)
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(None, None, f"{key.value} is given twice", key.start_mark)
                seen.add(key.value)
        return node


def load(model: type[_S], path: Path, what: str, max_bytes: int) -> _S:
    try:
        with path.open("rb") as file:
            text = file.read(max_bytes + 1)
        if len(text) > max_bytes:
            raise InputError(f"{path}: {what} may be at most {max_bytes:,} bytes")
        return model.model_validate(_parsed(text) or {}, context=path.parent)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except ValidationError as error:
        raise InputError(faults(error, lambda key: f"{path}: {key}: " if key else f"{path}: ")) from None
    except yaml.reader.ReaderError as error:
        raise InputError(f"{path}: not UTF-8 text, at byte {error.position}; save it as UTF-8") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        cause = ", ".join(filter(None, (error.context, error.problem)))
        if "\N{NO-BREAK SPACE}".encode() in text:
            cause += "; replace its no-break spaces with plain ones"
        raise InputError(f"{path}{line}: not valid YAML: {cause}") from None
    except RecursionError:
        raise InputError(f"{path}: nested too deeply") from None


def _parsed(text: bytes) -> Any:
    """JSON is YAML, except that it may be indented with tabs."""
    is_json = re.match(rb"(\xef\xbb\xbf)?\s*{", text)
    return yaml.load(text.replace(b"\t", b" ") if is_json else text, Loader)
