"""Time sksignal beside the fastest alternatives, and print Markdown tables."""

import argparse
import json
import subprocess
import sys
from importlib import import_module
from pathlib import Path

from harness import measure
from report import chart, tables

HERE = Path(__file__).parent
TOPICS = sorted(path.stem.removeprefix("speed_") for path in HERE.glob("speed_*.py"))
TOPICS.append("budgets")


def rows_of(topic, text):
    if topic == "budgets":
        for name, value, limit in import_module("budgets").figures():
            yield {"case": name, "value": value, "limit": limit}
        return
    for case in import_module(f"speed_{topic}").cases():
        if text in case.name:
            yield measure(case)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("topics", nargs="*", default=TOPICS, help=", ".join(TOPICS))
    parser.add_argument("-k", default="", help="only cases whose name holds this text")
    parser.add_argument("--output", type=Path, default="benchmark-results")
    parser.add_argument("--measure", help=argparse.SUPPRESS)
    args = parser.parse_args()
    args.output.mkdir(exist_ok=True)

    if args.measure:
        rows = []
        for row in rows_of(args.measure, args.k):
            print(*row.values(), sep=" | ", file=sys.stderr, flush=True)
            rows.append(row)
        (args.output / f"{args.measure}.json").write_text(json.dumps(rows))
        return

    # A process per topic, so that no library's threads or caches touch the next.
    for topic in args.topics:
        options = ["--measure", topic, "-k", args.k, "--output", args.output]
        subprocess.run([sys.executable, __file__, *options], check=True)
    paths = sorted(args.output.glob("*.json"))
    results = {path.stem: json.loads(path.read_text()) for path in paths}
    (args.output / "performance.md").write_text(tables(results), encoding="utf-8")
    chart(results).savefig(args.output / "performance.png", dpi=110)
    print(tables({topic: results[topic] for topic in args.topics}))


if __name__ == "__main__":
    main()
