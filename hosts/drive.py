"""Works a host's example with the mouse and the keyboard, in each mode. scripts/check-hosts gives it a display.

Usage: drive.py qt|slint COMMAND... Each example shows an orange ball in the middle of its view and a text input at the top left,
and puts what the user last did in its title.
"""

import statistics
import subprocess
import sys
import time

from PIL import ImageGrab

HOST, COMMAND = sys.argv[1], sys.argv[2:]
# Where the view begins, and two places at which the host's own controls change the title.
CORNER, CONTROLS = {"qt": ((262, 22), [(80, 52), (80, 68)]), "slint": ((180, 0), [(90, 24), (90, 24)])}[HOST]
PATIENCE = 60


def run(*words):
    return subprocess.run([str(word) for word in words], capture_output=True, text=True).stdout.strip()


def until(what, check):
    began = time.monotonic()
    while not (found := check()):
        if time.monotonic() > began + PATIENCE:
            sys.exit(f"{' '.join(COMMAND)}: {what} never happened. The windows are {run('wmctrl', '-l')}")
        time.sleep(0.005)
    return found


class Example:
    def __init__(self, *flags):
        self.process = subprocess.Popen([*COMMAND, *flags], stderr=subprocess.PIPE, text=True)
        self.window = until("the window", lambda: run("xdotool", "search", "--onlyvisible", "--name", "^Viewer$"))
        self.resize(700, 400)

    def title(self):
        return run("xdotool", "getwindowname", self.window)

    def point(self, x, y):
        run("xdotool", "mousemove", "--window", self.window, x, y)

    def click(self, x, y):
        run("xdotool", "mousemove", "--window", self.window, x, y, "mousedown", 1, "mouseup", 1)

    def sees_ball(self):
        self.point(*self.middle)
        x, y = (int(part[2:]) for part in run("xdotool", "getmouselocation").split()[:2])
        red, green, blue = ImageGrab.grab((x - 9, y - 9, x - 8, y - 8)).getpixel((0, 0))[:3]
        return red > 150 and red > green + 40 and red > blue + 60

    def resize(self, width, height):
        run("xdotool", "windowmove", self.window, 20, 40, "windowsize", "--sync", self.window, width, height)
        self.middle = (CORNER[0] + width) // 2, (CORNER[1] + height) // 2
        until("a picture of the ball", self.sees_ball)

    def click_ball(self):
        self.use_control(0)
        self.click(*self.middle)
        until("a click on the ball", lambda: self.title() == "Viewer: ball")

    def use_control(self, index):
        """Returns how long the host took to answer."""
        before, began = self.title(), time.monotonic()
        self.click(*CONTROLS[index % 2])
        until("the host's answer", lambda: self.title() != before)
        return time.monotonic() - began

    def delay(self):
        """The median of that, in milliseconds."""
        delays = []
        for index in range(15):
            delays.append(self.use_control(index))
            # The clicks must come at every part of a step.
            time.sleep(0.4 + 0.2 * index / 15)
        return 1e3 * statistics.median(delays)

    def close(self):
        run("wmctrl", "-i", "-c", self.window)
        messages = self.process.communicate(timeout=PATIENCE)[1]
        if self.process.returncode != 0 or "panic" in messages:
            sys.exit(f"it ended with status {self.process.returncode}: {messages}")


def work(mode):
    example = Example("--mode", mode)
    example.click_ball()
    example.click(CORNER[0] + 90, CORNER[1] + 28)
    run("xdotool", "type", "--delay", 60, "Pump 3x")
    run("xdotool", "key", "BackSpace")
    until("typing", lambda: example.title() == "Viewer: Pump 3")
    # The ball is far from where it was.
    example.resize(1200, 700)
    example.click_ball()
    example.resize(700, 400)
    run("xdotool", "windowminimize", "--sync", example.window)
    time.sleep(1)
    run("xdotool", "windowactivate", "--sync", example.window)
    until("a picture after minimising", example.sees_ball)
    example.click_ball()
    usual = example.delay()
    example.close()

    example = Example("--mode", mode, "--slow")
    slow = example.delay()
    example.close()
    print(*[HOST, *COMMAND[1:], mode], f"works. It answers in {usual:.0f} ms, and with steps of 200 ms in {slow:.0f} ms", flush=True)
    # In that mode the steps are on the host's own thread. A host that waits for them takes half a step longer, on average.
    if mode != "main-thread" and slow > usual + 60:
        sys.exit("the host waits for the steps")


manager = subprocess.Popen("openbox", stderr=subprocess.DEVNULL)
try:
    until("a window manager", lambda: run("wmctrl", "-m"))
    for mode in ["main-thread", "worker-rendering", "split-simulation", "actors"]:
        work(mode)
finally:
    manager.terminate()
