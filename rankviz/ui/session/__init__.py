"""What the server holds for one user between requests. It knows nothing of HTTP."""
