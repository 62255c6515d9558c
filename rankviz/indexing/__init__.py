"""Files → what the index holds about them."""
