"""Runs a command, and then prints its wall time, CPU time and peak memory as a last line.

Linux counts what a process held before `exec` towards its peak, so the command must be started
by a process much smaller than the harness. That is why this imports so little.
"""

import os
import sys
import time

if __name__ == "__main__":
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
    print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)
    sys.exit(os.waitstatus_to_exitcode(status))
