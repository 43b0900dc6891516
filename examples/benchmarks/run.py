"""Time sksignal beside the fastest alternatives: python run.py [TOPIC ...]"""

import argparse
from importlib import import_module
from pathlib import Path

from harness import measure

HERE = Path(__file__).parent
TOPICS = sorted(path.stem.removeprefix("speed_") for path in HERE.glob("speed_*.py"))

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("topics", nargs="*", default=TOPICS, help=", ".join(TOPICS))
parser.add_argument("-k", default="", help="only cases whose name holds this text")
arguments = parser.parse_args()

for topic in arguments.topics:
    for case in import_module(f"speed_{topic}").cases():
        if arguments.k in case.name:
            print(measure(case), flush=True)
