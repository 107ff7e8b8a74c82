"""Model providers: what each refuses in a tool, and the repaired form that it accepts."""
