"""The conversion between an object in memory and its stored or published JSON."""

from typing import Any

from pydantic import BaseModel, ConfigDict


class Schema(BaseModel):
    """Each field has its name in JSON. If the attribute in memory has another name, that is the field's `alias`."""

    model_config = ConfigDict(from_attributes=True, defer_build=True)

    @classmethod
    def serialize(cls, value: object) -> dict[str, Any]:
        return cls.model_validate(value).model_dump(mode="json")

    @classmethod
    def encode(cls, value: object, indent: int | None = None) -> str:
        return cls.model_validate(value).model_dump_json(indent=indent)

    @classmethod
    def decode[Target: BaseModel](cls, encoded: str | bytes, target: type[Target]) -> Target:
        parsed = cls.model_validate_json(encoded, by_alias=False, by_name=True)
        return target.model_validate(parsed.model_dump(by_alias=True))
