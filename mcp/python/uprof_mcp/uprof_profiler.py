"""The module that users of uprof_mcp import."""
from hotprof import UProfProfiler, UProfProfilerResult

__all__ = ["UProfProfiler", "UProfProfilerResult"]
