"""Find photo files, and turn one into upright sRGB pixels."""
