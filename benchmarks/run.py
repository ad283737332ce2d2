"""Runs every benchmark, or those of the areas named: `make bench ONLY=runtime`."""

import subprocess
import sys
from pathlib import Path


def main() -> int:
    scripts = sorted(Path(__file__).parent.glob("*/run.py"))
    failed = []
    for script in scripts:
        if len(sys.argv) == 1 or script.parent.name in sys.argv[1:]:
            print(f"\n== {script.parent.name} ==", flush=True)
            if subprocess.run([sys.executable, script], check=False).returncode != 0:
                failed.append(script.parent.name)
    if failed:
        print(f"These benchmarks failed: {', '.join(failed)}", file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
