"""hotprof under the import path of uprof_mcp."""
from hotprof import UProfProfiler, UProfProfilerResult

__all__ = ["UProfProfiler", "UProfProfilerResult"]
