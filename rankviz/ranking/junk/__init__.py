"""What is probably junk. It is only ever offered: the user rejects it, and nothing is deleted."""
