"""The interface of uprof_mcp's profiler class, served by hotprof."""
import logging
import os
import shutil
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Optional, Sequence, Union

from .session import Session, find_hotprof

PathLike = Union[str, "os.PathLike[str]"]


@dataclass(frozen=True)
class ProfilerResult:
    results_path: Path  # the folder of the report
    report_path: Path  # report.csv, laid out as uProf's
    run_id: str = ""  # for `hotprof report` and `hotprof compare`


UProfProfilerResult = ProfilerResult


class UProfProfiler:
    DEFAULT_EXE_PATH: str = "hotprof"
    DEFAULT_TIMEOUT: int = 180  # seconds

    def __init__(self, logger: Optional[logging.Logger] = None,
                 uprof: Optional[PathLike] = None) -> None:
        """`uprof`, the path of AMD's profiler, is accepted and not needed."""
        self.logger = logger or logging.getLogger(__name__)
        self.profiler_exe: str = (find_hotprof() or os.environ.get("HOTPROF_BIN")
                                  or self.DEFAULT_EXE_PATH)

    def find_hotspots(self, output_dir: PathLike, executable: PathLike,
                      executable_args: Optional[Sequence[PathLike]] = None) -> ProfilerResult:
        """Profiles a program, and writes report.csv into `output_dir`.

        Raises FileNotFoundError if the program is missing and RuntimeError if it cannot be
        profiled. If it fails or runs out of time, the report is written, and CalledProcessError
        or TimeoutExpired is raised.
        """
        command = [os.fspath(word) for word in (executable, *(executable_args or ()))]
        if not shutil.which(command[0]) and not Path(command[0]).exists():
            raise FileNotFoundError(f"there is no program {command[0]!r}")
        # A file here comes before a program of that name in PATH.
        if Path(command[0]).is_file() and (isinstance(executable, Path)
                                           or os.sep not in command[0]):
            command[0] = str(Path(command[0]).absolute())

        self.logger.info("Profiling %s", command)
        with Session(self.profiler_exe) as session:
            run = session.call("profile_for_hotspots", executable=command[0],
                               executable_arguments=command[1:],
                               output_dir=os.path.abspath(output_dir),
                               time_limit_seconds=self.DEFAULT_TIMEOUT,
                               wait_seconds=10 * self.DEFAULT_TIMEOUT)
        for warning in run.get("warnings", ()):
            self.logger.warning("%s", warning)

        streams = run.get("output", {}).get("stdout"), run.get("output", {}).get("stderr")
        if run["ending"] == "time_limit":
            raise subprocess.TimeoutExpired(command, self.DEFAULT_TIMEOUT, *streams)
        if run.get("signal") or run.get("exit_status"):
            status = run.get("exit_status") or -getattr(signal, run["signal"], signal.NSIG)
            raise subprocess.CalledProcessError(status, command, *streams)
        return ProfilerResult(Path(run["results_path"]), Path(run["report_path"]), run["run_id"])
