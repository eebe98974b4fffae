"""Runs every benchmark in turn, or one by name with its own arguments. Nothing else should be running."""

import os
import subprocess
import sys
from pathlib import Path

WITHOUT_A_SCREEN = "speed", "soundness", "scaling", "quality", "pruning", "honesty", "equations", "forecasts", "reading"
WITHOUT_A_SCREEN += ("formats",)
WITH_A_SCREEN = "window", "pauses", "waits", "dragging", "profiler"
BENCHMARKS = WITHOUT_A_SCREEN + WITH_A_SCREEN


def main():
    if sys.argv[1:] and sys.argv[1] not in BENCHMARKS:
        sys.exit(f"Choose from {', '.join(BENCHMARKS)}.")
    failed = False
    for name in sys.argv[1:2] or BENCHMARKS:
        print(f"\n== {name}", flush=True)
        headless = name in WITH_A_SCREEN and sys.platform == "linux" and "DISPLAY" not in os.environ
        screen = ["xvfb-run", "--auto-servernum", "--server-args=-screen 0 1920x1080x24"] if headless else []
        failed |= bool(
            subprocess.call([*screen, sys.executable, Path(__file__).with_name(f"{name}.py"), *sys.argv[2:]])
        )
    sys.exit(failed)


if __name__ == "__main__":
    main()
