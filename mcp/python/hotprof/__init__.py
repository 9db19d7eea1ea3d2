"""Finds a program's hotspots with the hotprof command."""
from .profiler import ProfilerResult, UProfProfiler, UProfProfilerResult

__all__ = ["ProfilerResult", "UProfProfiler", "UProfProfilerResult"]
