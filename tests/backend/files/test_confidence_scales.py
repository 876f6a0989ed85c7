"""An export gives the same result with and without its labeling config."""

import json
import random

import pytest
from typer.testing import CliRunner

from backend.cli.main import app
from tests.backend.files.exports import annotation, as_csv, as_json, task
from tests.backend.label_studio.configs import PET, choices, config, rating


def build_choices(*values):
    return choices("confidence", *values), [{"choices": [value]} for value in values]


def build_aliased(aliases_by_value):
    tags = [f'<Choice value="{value}" alias="{alias}"/>' for value, alias in aliases_by_value.items()]
    return choices("confidence", *tags), [{"choices": [alias]} for alias in aliases_by_value.values()]


def build_number(attributes, *values):
    return f'<Number name="confidence" toName="text" {attributes}/>', [{"number": value} for value in values]


def build_rating(maximum):
    return rating("confidence", f'maxRating="{maximum}"'), [{"rating": stars} for stars in range(1, maximum + 1)]


# The control, its result values from least to most confident, and whether they are probabilities.
SCALES = {
    "70-80-90": (*build_choices("70", "80", "90"), True),
    "fractions": (*build_choices("0.6", "0.8", "0.95"), True),
    "decimal commas": (*build_choices("0,6", "0,8", "0,95"), True),
    "50 to 100": (*build_choices(*map(str, range(50, 101, 10))), True),
    "1 to 5": (*build_choices(*"12345"), False),
    "0 to 10": (*build_choices(*map(str, range(11))), False),
    "0 and 1": (*build_choices("0", "1"), False),
    "percent signs": (*build_choices("60%", "75 %", "90%"), True),
    "low percentages": (*build_choices("10%", "40%", "50%"), True),
    "words": (*build_choices("low", "medium", "high"), False),
    "numbered words": (*build_choices("1 - a guess", "2", "3 - sure"), False),
    "words as percentages": (*build_aliased({"Low": "55", "Medium": "75", "High": "95"}), True),
    "percentages as words": (*build_aliased({"60%": "low", "80%": "medium", "95%": "high"}), False),
    "percentages as ranks": (*build_aliased({"60%": "1", "80%": "2", "95%": "3"}), False),
    "percentages as fractions": (*build_aliased({"60%": "0.6", "95%": "0.95"}), True),
    "Number to 100": (*build_number('min="50" max="100"', 50, 70, 90), True),
    "Number to 95": (*build_number('min="50" max="95"', 50, 70, 95), True),
    "Number to 0.99": (*build_number('min="0.5" max="0.99"', 0.5, 0.7, 0.99), True),
    "Number to 1": (*build_number('min="0" max="1" step="0.1"', 0.4, 0.7, 1), True),
    "Number 0 or 1": (*build_number('min="0" max="1" step="1"', 0, 1), False),
    "Number to 10": (*build_number('min="1" max="10"', 1, 6, 10), False),
    "Number to 20": (*build_number('min="0" max="20"', 0, 12, 20), False),
    "5 stars": (*build_rating(5), False),
    "20 stars": (*build_rating(20), False),
}


def build_tasks(values):
    """Return tasks on which more confident answers are more often right."""
    generator = random.Random(0)

    def build_annotation(user, truth):
        level = generator.randrange(len(values))
        is_correct = generator.random() < 0.6 + 0.35 * level / (len(values) - 1)
        return annotation(user, pet=("cat", "dog")[truth == is_correct], confidence=values[level])

    return [task(id, *(build_annotation(user, id % 2) for user in (1, 2, 3))) for id in range(1, 61)]


def aggregate_export(tmp_path, control, values, *flags):
    """Return each task's label and certainty, without --config and with it."""
    (export := tmp_path / "export.json").write_text(as_json(build_tasks(values)))
    (config_path := tmp_path / "config.xml").write_text(config(PET, control))
    results = []
    for config_flags in ([], ["--config", str(config_path)]):
        arguments = ["aggregate", str(export), "--format", "jsonl", "--features", "none", *flags, *config_flags]
        result = CliRunner().invoke(app, arguments, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        results.append([(row["label"], row["certainty"]) for row in map(json.loads, result.stdout.splitlines())])
    return results


@pytest.mark.parametrize("name", SCALES)
def test_config_does_not_change_labels_or_certainties(tmp_path, name):
    without_config, with_config = aggregate_export(tmp_path, *SCALES[name][:2])
    assert len(set(without_config)) > 10
    assert without_config == with_config


@pytest.mark.parametrize("serialize", [as_json, as_csv])
@pytest.mark.parametrize("name", SCALES)
def test_config_does_not_change_the_kind_of_scale(read_files, name, serialize):
    control, values, is_probability = SCALES[name]
    export = serialize(build_tasks(values))
    assert read_files(export).job.scale.is_probability == is_probability
    assert read_files(export, config=config(PET, control)).job.scale.is_probability == is_probability


def test_confidence_order_reverses_numeric_aliases_without_config_too(tmp_path):
    control, values = build_aliased({"Low": "3", "Medium": "2", "High": "1"})
    without_config, with_config = aggregate_export(tmp_path, control, values, "--confidence-order", "3,2,1")
    assert without_config == with_config


def test_config_supplies_the_range_of_a_rating(read_files):
    control, values = build_choices(*"1234")
    export = as_json(build_tasks(values))
    assert (read_files(export).job.scale.high, read_files(export, config=config(PET, control)).job.scale.high) == (5, 4)
