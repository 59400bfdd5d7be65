"""Fuzzes each of Bergy's parsers with libFuzzer, under ASan and UBSan."""

import argparse
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from includes import ROOT

BUILD = ROOT / "build/asan"
WORK = BUILD / "fuzzing"
LIMITS = ["-timeout=20", "-rss_limit_mb=4096", "-malloc_limit_mb=1024", "-max_len=16384"]


def fuzz(target: str, seconds: int) -> bool:
    # What earlier runs reached is where this one starts.
    corpus = Path(os.environ["BERGY_CACHE"], "fuzz", target)
    corpus.mkdir(parents=True, exist_ok=True)
    log = WORK / f"{target}.log"
    options = [*LIMITS, f"-max_total_time={seconds}", f"-artifact_prefix={WORK}/{target}-"]
    with log.open("wb") as output:
        status = subprocess.call(
            [BUILD / "bin/fuzz", *options, corpus, WORK / "seeds" / target],
            cwd=ROOT,
            env=os.environ | {"BERGY_FUZZ_TARGET": target},
            stdout=output,
            stderr=output,
        )
    text = log.read_text(errors="replace")
    if status == 0 and (done := re.search(r"#(\d+)\s+DONE\s+cov: (\d+)", text)):
        print(f"{target}: clean after {int(done[1]):,} inputs, {int(done[2]):,} edges", flush=True)
        return True
    summary = re.findall(r"^SUMMARY.*|broken promise.*|Test unit written.*", text, re.MULTILINE)
    print(f"{target}: FAILED, see {log}", *summary, sep="\n  ", flush=True)
    return False


def main() -> int:
    subprocess.run([BUILD / "bin/fuzz_replay", WORK / "seeds"], cwd=ROOT, check=True)
    known = sorted(folder.name for folder in (WORK / "seeds").iterdir())
    parser = argparse.ArgumentParser(prog="./dev fuzz", description=__doc__)
    parser.add_argument("targets", nargs="*", choices=known, help="by default all")
    parser.add_argument("--seconds", type=int, default=600, help="for each target")
    parser.add_argument("--jobs", type=int, default=os.process_cpu_count(), help="targets at once")
    arguments = parser.parse_args()
    if arguments.seconds < 1 or arguments.jobs < 1:
        parser.error("--seconds and --jobs must be at least 1")
    with ThreadPoolExecutor(arguments.jobs) as pool:
        verdicts = list(
            pool.map(lambda target: fuzz(target, arguments.seconds), arguments.targets or known)
        )
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
