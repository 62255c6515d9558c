"""Evidence (examples, prompts, labels, answers) → Axis. Arrays only."""
