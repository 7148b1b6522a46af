"""The Tables page in Chromium, from the gesture until the rows are drawn, at three sizes of table.

It needs Playwright, and Chromium on the path. The sizes take turns, so that a busy machine slows them alike.
"""

import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import psutil
from playwright.sync_api import Page, sync_playwright
from tables import fill

SIZES = (10_000, 20_000, 100_000)
ROUNDS = 5
# Runs in the page: does something, and gives the milliseconds until the table has changed and is painted.
TIMED = """(action) => new Promise((resolve) => {
    const began = performance.now();
    const seen = new MutationObserver(() => {
        seen.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - began)));
    });
    const changes = {subtree: true, childList: true, characterData: true};
    seen.observe(document.querySelector(".grid table"), changes);
    eval(action);
})"""
# Notes when the first rows are painted, counting from the request for the page.
OPENED = """window.opened = new Promise((resolve) => new MutationObserver((_, seen) => {
    if (!document.querySelector(".grid td")) return;
    seen.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
}).observe(document, {subtree: true, childList: true}))"""
GESTURES = {
    "next page": "[...document.querySelectorAll('.mini')].find((one) => one.innerText == 'Next').click()",
    "filter": "document.activeElement.dispatchEvent(new KeyboardEvent('keydown', {key: 'Enter'}))",
    "save": "document.querySelector('.grid tr:not(.confirmed) .ends button').click()",
}


def measure(
    page: Page, origin: str, server: psutil.Process
) -> dict[tuple[str, int], list[tuple[float, float]]]:
    """The milliseconds of each try: on the clock, and of the server's processor."""
    found = defaultdict(list)

    def cpu() -> float:
        return 1000 * sum(server.cpu_times()[:2])

    page.add_init_script(OPENED)
    # So that the browser has the console's scripts, as it has after any page.
    page.goto(f"{origin}/w/rows-{SIZES[0]}/history?token=benchmark")
    for number in range(ROUNDS + 1):
        for size in SIZES:
            began = cpu()
            page.goto(f"{origin}/w/rows-{size}/tables")
            opening = "open" if number else "open, the server's first"
            found[opening, size].append((page.evaluate("window.opened"), cpu() - began))
            page.wait_for_function("window.did_handshake")
            for name, gesture in GESTURES.items():
                if name == "filter":
                    page.get_by_label("Filter").fill(f"label=billing; size>={100 * number}")
                page.wait_for_timeout(100)
                began = cpu()
                found[name, size].append((page.evaluate(TIMED, gesture), cpu() - began))
    return found


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        folders = [Path(scratch, f"rows-{size}") for size in SIZES]
        for folder, size in zip(folders, SIZES, strict=True):
            fill(folder, size)
        command = [sys.executable, "-m", "hardwon", "serve", "--port", "0", *folders]
        environment = os.environ | {"HARDWON_TOKEN": "benchmark", "HARDWON_DATA_DIR": scratch}
        with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as server:
            try:
                origin = next(
                    found[0] for line in server.stderr if (found := re.search("http://[^/]+", line))
                )
                program = shutil.which("chromium-headless-shell") or shutil.which("chromium")
                browser = playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])
                found = measure(browser.new_page(), origin, psutil.Process(server.pid))
            finally:
                server.terminate()
    print(f"{'ms (server CPU)':26}" + "".join(f"{size:>16,}" for size in SIZES) + "   ratio")
    for name in dict.fromkeys(name for name, _ in found):
        medians = [[statistics.median(one) for one in zip(*found[name, size], strict=True)] for size in SIZES]
        cells = "".join(f"{f'{clock:.0f} ({cpu:.0f})':>16}" for clock, cpu in medians)
        print(f"{name:26}{cells}{medians[-1][0] / medians[0][0]:8.1f}")
    print(f"Load average: {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")


if __name__ == "__main__":
    main()
