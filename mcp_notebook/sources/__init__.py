"""Where servers come from: other clients' configs, and code in this process."""
