"""A labeling config's XML as a flat list of tags, read as Label Studio's editor reads it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree.ElementTree import ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from backend.errors import SurelabelError

LONGEST_CONFIG = 2_000_000  # characters
DEEPEST_TAG = 100
_ONE_TAG = re.compile(rb"""(?:[^>"']|"[^"]*"|'[^']*')*>""")


@dataclass(eq=False)
class Tag:
    kind: str  # as written, such as "Choices"
    attributes: dict[str, str]  # names in lower case: the editor ignores their case
    parent: Tag | None
    children: list[Tag] = field(default_factory=list)
    text: str = ""
    start: int = 0  # in UTF-8 bytes
    end: int = 0  # just after the closing tag

    def __str__(self) -> str:
        return f'{self.kind} "{self.name}"'

    @property
    def name(self) -> str:
        return self.get("name")

    @property
    def value(self) -> str:
        return self.get("value") or self.text.strip()

    def get(self, attribute: str) -> str:
        return self.attributes.get(attribute.lower(), "")

    def is_a(self, *kinds: str) -> bool:
        return any(self.kind.lower() == kind.lower() for kind in kinds)

    def is_on(self, attribute: str) -> bool:
        return self.get(attribute).lower() == "true"

    def lineage(self) -> Iterator[Tag]:
        """This tag, then the ones around it."""
        yield self
        if self.parent:
            yield from self.parent.lineage()

    def descendants(self) -> Iterator[Tag]:
        for child in self.children:
            yield child
            yield from child.descendants()


class _Collector:
    """A parser target that also notes positions, so that a config can be edited without being rewritten."""

    def __init__(self, config: str) -> None:
        self.source = config.encode()
        self.parser = DefusedXMLParser(target=self)
        self.tags: list[Tag] = []
        self.open: list[Tag] = []

    def start(self, kind: str, attributes: dict[str, str]) -> None:
        if len(self.open) >= DEEPEST_TAG:
            raise SurelabelError(
                f"The labeling config nests tags more than {DEEPEST_TAG} deep. "
                "Flatten it in Settings > Labeling Interface."
            )
        parent = self.open[-1] if self.open else None
        tag = Tag(kind, {name.lower(): value for name, value in attributes.items()}, parent)
        tag.start, tag.end = self.parser.parser.CurrentByteIndex, self._end_of_tag()
        if parent:
            parent.children.append(tag)
        self.tags.append(tag)
        self.open.append(tag)

    def data(self, text: str) -> None:
        self.open[-1].text += text

    def end(self, kind: str) -> None:
        tag = self.open.pop()
        if not self.source.endswith(b"/>", 0, tag.end):
            tag.end = self._end_of_tag()

    def _end_of_tag(self) -> int:
        match = _ONE_TAG.match(self.source, self.parser.parser.CurrentByteIndex)
        return match.end() if match else len(self.source)


def read_tags(config: str) -> list[Tag]:
    """Every tag, in the order written."""
    if len(config) > LONGEST_CONFIG:
        raise SurelabelError(
            f"The labeling config has {len(config):,} characters, and the limit is {LONGEST_CONFIG:,}. "
            "Shorten it in Settings > Labeling Interface."
        )
    collector = _Collector(config)
    try:
        collector.parser.feed(config)
        collector.parser.close()
    except ParseError as error:
        raise SurelabelError(
            f"The labeling config is not valid XML ({error}). Correct it in Settings > Labeling Interface."
        ) from None
    except DefusedXmlException:
        raise SurelabelError(
            "The labeling config declares XML entities. Remove its DOCTYPE in Settings > Labeling Interface."
        ) from None
    return collector.tags


def variables(value: str) -> list[str]:
    """The data fields named in an attribute, such as "a.b" and "c[0]" in "$a.b and $c[0]". "$5" is only a price."""
    return re.findall(r"\$([^\W\d]\w*(?:\.\w+|\[\d+\])*)", value)


def options(choices: Tag) -> list[Tag]:
    return [tag for tag in choices.descendants() if tag.is_a("Choice")]


def stored_as(option: Tag) -> str:
    """What a result holds when this Choice is picked."""
    return option.get("alias") or option.value


def option_paths(control: Tag) -> list[tuple[str, ...]]:
    """Each Choice after those that it is nested in, once."""
    chains = ([stored_as(tag) for tag in option.lineage() if tag.is_a("Choice")] for option in options(control))
    return list(dict.fromkeys(tuple(reversed(chain)) for chain in chains))


def obstacle(control: Tag) -> str | None:
    """Why a control is not the same question about every whole task, if it is not."""
    if control.is_on("perRegion"):
        return "is answered for each region (perRegion)"
    if control.is_on("perItem"):
        return "is answered for each item (perItem)"
    if any(tag.is_a("Repeater") for tag in control.lineage()):
        return "is repeated within a task (Repeater)"
    if control.get("apiUrl"):
        return "loads its choices from an address (apiUrl)"
    from_data = control.is_a("Choices", "Taxonomy") and variables(control.get("value"))
    if from_data or any(variables(stored_as(option)) for option in options(control)):
        return "takes its choices from each task's data"
    return None
