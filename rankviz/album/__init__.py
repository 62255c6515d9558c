"""Where state lives, indexing, and the Album and Ranking that tie the other parts together."""
