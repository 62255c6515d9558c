"""HTTP: who may ask for what, and starting the app."""
