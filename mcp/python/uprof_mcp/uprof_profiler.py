"""The module that users of uprof_mcp import."""
from hotprof import ProfilerResult, UProfProfiler, UProfProfilerResult

__all__ = ["ProfilerResult", "UProfProfiler", "UProfProfilerResult"]
