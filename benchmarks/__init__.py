"""Speed and memory, each as a ratio to a peer in one run. Run them with scripts/bench."""
