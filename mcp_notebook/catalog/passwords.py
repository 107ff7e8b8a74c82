"""Which arguments and answers are secret."""

from mcp_notebook.schema.shape import Shape


def is_password(shape: Shape) -> bool:
    """Whether the schema says so, as it does for pydantic's `SecretStr`."""
    return any(variant.limits.get("format") == "password" for variant in shape.variants)
