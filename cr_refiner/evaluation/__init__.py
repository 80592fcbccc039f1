"""Benchmark builder, metrics, reports and prompt comparison."""
