"""The host for MCP Apps. The browser holds an app's frames, and the kernel decides what it may do."""
