"""One file for each kind of thing that is computed from a photo."""
