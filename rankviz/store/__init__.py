"""What is kept on disk: the index, what the user made, and forgetting either."""
