"""Telling an album's people apart."""
