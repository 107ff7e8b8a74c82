"""Calls over HTTP, and the TypeScript that makes them."""
