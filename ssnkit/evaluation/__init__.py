"""Measure the methods on simulated cohorts, where the truth is known."""
