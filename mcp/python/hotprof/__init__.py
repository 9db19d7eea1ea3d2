"""Finds a program's hotspots with the hotprof command."""
from .profiler import UProfProfiler, UProfProfilerResult

__all__ = ["UProfProfiler", "UProfProfilerResult"]
