"""The Redis key `settings`."""

from backend.schemas.base import Schema


class ConfidenceSchema(Schema):
    name: str
    kind: str
    low: float
    high: float
    is_probability: bool
    words: list[str]
    values: list[float]
    default: float | None


class QuestionSchema(Schema):
    name: str
    to_name: str
    kind: str
    classes: list[str]
    paths: list[list[str]]
    multiple: bool
    optional: bool
    confidence: ConfidenceSchema | None


class ShownFieldSchema(Schema):
    field: str
    tag: str
    is_url: bool


class FormSchema(Schema):
    questions: list[QuestionSchema]
    shown: list[ShownFieldSchema]
    may_be_empty: bool
    ignored: list[str]
    warnings: list[str]


class FeatureFieldSchema(Schema):
    name: str
    kind: str
    model: str | None
    is_url: bool


class ChangeableOptionsSchema(Schema):
    """The options that the API shows and changes."""

    target: float
    max_answers: int
    budget: float | None
    prices: dict[str, float]
    price: float | None
    price_by_accuracy: float | None
    caps: dict[str, int]
    cap: int | None


class OptionsSchema(ChangeableOptionsSchema):
    """Each name is that of a flag of `connect`."""

    strategy: str
    selection: str | None
    solver: str
    round_budget: float
    qualification: int
    annotators: list[str] | None
    reviewers: list[str] | None
    label: list[str] | None
    confidence: list[str] | None
    confidence_order: list[str] | None
    features: list[str] | None
    text_model: str | None
    image_model: str | None
    trust_ground_truth: bool


class DecisionsSchema(Schema):
    paused: list[int]
    pins: dict[int, int]
    settled: dict[int, dict[str, list[str]]]


class SettingsSchema(Schema):
    project: int
    title: str
    studio_url: str
    connected: bool
    options: OptionsSchema
    label_config: str
    form: FormSchema
    features: list[FeatureFieldSchema]
    annotators: list[int] | None
    reviewers: list[int]
    seed: int
    webhooks: bool
    qualifying: list[int]
    connected_at: float
    decisions: DecisionsSchema
