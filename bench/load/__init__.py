"""The load benchmark, which scripts/load runs."""
