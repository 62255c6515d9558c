"""Photos in an order → strips, tables and copies."""
