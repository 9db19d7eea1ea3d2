"""hotprof under the import path of uprof_mcp."""
from hotprof import ProfilerResult, UProfProfiler, UProfProfilerResult

__all__ = ["ProfilerResult", "UProfProfiler", "UProfProfilerResult"]
