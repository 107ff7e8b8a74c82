"""JSON Schema to OpenAPI 3.0, by rules that each report what they changed or lost."""
