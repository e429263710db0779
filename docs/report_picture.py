"""Remakes the manual's picture of a report, with Chromium: `python docs/report_picture.py`."""

import subprocess
import tempfile
from pathlib import Path

import npuviz

PICTURE = Path(__file__).resolve().with_name("images") / "report.png"
FLAGS = "--headless --no-sandbox --hide-scrollbars --disable-background-networking --window-size=1200,1036"

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.html")
        npuviz.run("faulty_mismatch").export(report)
        offline = "--host-resolver-rules=MAP * ~NOTFOUND"
        options = [*FLAGS.split(), offline, f"--user-data-dir={folder}", f"--screenshot={PICTURE}"]
        subprocess.run(["chromium", *options, report.as_uri()], check=True)
