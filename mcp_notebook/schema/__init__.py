"""One JSON Schema: reading it, validation, its Shape, property names and the diff."""
