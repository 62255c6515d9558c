"""An album at one moment, and its photos in order."""
