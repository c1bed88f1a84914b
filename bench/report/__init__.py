"""Measures darkmatter and writes docs/performance.md. scripts/bench runs it."""
