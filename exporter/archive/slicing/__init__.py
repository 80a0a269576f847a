"""Finds the counters on a scanned sheet and cuts them out."""
