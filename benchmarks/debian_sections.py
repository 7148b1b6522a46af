"""Turns `apt-cache dumpavail`, on standard input, into a CSV of packages labelled with their sections."""

import csv
import random
import sys
from email.parser import HeaderParser

COLUMNS = {"package": "Package", "text": "Description", "size": "Installed-Size", "arch": "Architecture"}

packages = [HeaderParser().parsestr(entry) for entry in sys.stdin.read().strip().split("\n\n")]
writer = csv.writer(sys.stdout)
writer.writerow(["id", *COLUMNS, "label"])
for number, package in enumerate(random.Random(0).sample(packages, 10_000)):
    writer.writerow([f"p{number}", *(package.get(name, "") for name in COLUMNS.values()), package["Section"]])
