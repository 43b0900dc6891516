"""
Check new files with a saved model
==================================

Give a verdict on each file, and write the evidence to ``report.html`` in the current
folder. Copy this script and change it::

    python examples/check.py MODEL SOURCE...

``MODEL`` is what ``diagnose.py`` saved. A source is a file, a folder, or a table with a
``file`` column and conditions such as ``rpm``. An unreadable file is a row in the
report. The exit status is 0 if all is healthy, 1 if anything needs attention, and 2 if
nothing could be checked. With no argument the model and the data are **simulated**.
"""

import argparse
import sys

import sksignal as ss
from sksignal.datasets import make_bearing

parser = argparse.ArgumentParser(description="Check files with a saved model.")
parser.add_argument("model", nargs="?", help="a file that save_model wrote")
parser.add_argument("sources", nargs="*", help="files, folders or tables of files")
parser.add_argument("--healthy", help="the healthy class, if it has another name")
parser.add_argument("--rpm", type=float, help="the speed, if the files lack it")
parser.add_argument("--sampling-rate", type=float, help="in Hz, if the files lack it")
parser.add_argument("--channels", nargs="+", help="names, if not all are wanted")
args = parser.parse_args()

if args.model is None:
    print("No model given: using simulated bearings.\n")
    known = make_bearing(4, rpm=[1200, 1800], duration_s=1, random_state=0)
    model = ss.SignalClassifier(random_state=0).fit(known.data, known.target)
    new = make_bearing(1, rpm=[1500], duration_s=1, random_state=1)
    print(ss.write_report(model, new.data, "report.html"))
else:
    try:
        model = ss.load_model(args.model)
        files = ss.read_files(
            args.sources,
            model=model,
            conditions=None if args.rpm is None else {"rpm": args.rpm},
            sampling_rate=args.sampling_rate,
            channels=args.channels,
        )
        options = {"unreadable": files.unreadable, "healthy": args.healthy}
        report = ss.write_report(model, files.data, "report.html", **options)
    except (OSError, ValueError) as error:
        parser.error(str(error))
    print(f"{report}\n\nSaved report.html.")
    sys.exit(1 if report.needs_attention else 0)
