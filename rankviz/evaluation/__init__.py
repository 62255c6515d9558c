"""The benchmark suites of the rankability and OrdinalCLIP papers."""
