import os

# Before NumPy and torch are imported: their thread pools spin, and crawl when two workers share the cores.
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ.setdefault("OMP_NUM_THREADS", "1")
