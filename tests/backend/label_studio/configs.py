"""Small labeling configs and results."""

import pytest

from backend.errors import SurelabelError
from backend.label_studio.labeling_config import parse_form


def choices(name, *values, attributes="", tag="Choices"):
    inner = "".join(value if value.startswith("<") else f'<Choice value="{value}"/>' for value in values)
    return f'<{tag} name="{name}" toName="text" {attributes}>{inner}</{tag}>'


def rating(name, attributes=""):
    return f'<Rating name="{name}" toName="text" {attributes}/>'


def config(*tags):
    return f'<View><Text name="text" value="$text"/>{"".join(tags)}</View>'


def item(name, **value):
    return {"from_name": name, "to_name": "text", "value": value}


def refusal(text, **flags):
    with pytest.raises(SurelabelError) as caught:
        parse_form(text, **flags)
    return str(caught.value)


def only_question(text, **flags):
    (question,) = parse_form(text, **flags).questions
    return question


PET = choices("pet", "cat", "dog")
MOOD = choices("mood", "calm", "wild")
STARS = rating("confidence")
