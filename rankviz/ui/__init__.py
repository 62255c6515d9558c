"""The browser app: a thin layer over the library. Only this package imports gradio."""
