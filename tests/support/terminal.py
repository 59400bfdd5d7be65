"""A program on a pseudo-terminal, and the screen that its user would see."""

import codecs
import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import termios
import time
import unicodedata

from support.command import PATIENCE_SECONDS

UP, DOWN, LEFT = "\x1b[A", "\x1b[B", "\x1b[D"
HOME, END, BACKSPACE = "\x1b[H", "\x1b[F", "\x7f"
CTRL_C, CTRL_D, CTRL_R, CTRL_U, CTRL_Z = "\x03", "\x04", "\x12", "\x15", "\x1a"
CODE = re.compile(r"\x1b\[(\??)([\d;]*)([@-~])|[^\x1b]", re.DOTALL)


def width_of(text):
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)


def pasted(text):
    return f"\x1b[200~{text}\x1b[201~"


class Screen:
    """An xterm without a bottom. A wide character's second cell holds ""."""

    def __init__(self, width):
        self.width = width
        self.rows = [[]]
        self.row = self.column = 0
        self.unread = ""

    def lines(self):
        return ["".join(row).rstrip() for row in self.rows]

    def feed(self, text):
        text, at = self.unread + text, 0
        while code := CODE.match(text, at):
            at = code.end()
            private, number, action = code.groups()
            if not action:
                self.put(code[0])
            elif not private and action != "m":
                self.obey(action, int(number or 1))
        self.unread = text[at:]

    def cells(self, count):
        self.rows += [[] for _ in range(self.row + 1 - len(self.rows))]
        row = self.rows[self.row]
        row += " " * (count - len(row))
        return row

    def put(self, character):
        if character == "\r":
            self.column = 0
        elif character == "\n":
            self.row += 1
        elif character == "\b":
            self.obey("D", 1)
        elif character == "\t":
            self.obey("C", 8 - self.column % 8)
        elif character >= " ":
            size = width_of(character)
            if self.column + size > self.width:
                self.row, self.column = self.row + 1, 0
            end = self.column + size
            self.cells(end)[self.column : end] = [character, ""][:size]
            self.column = end
        self.cells(0)

    def obey(self, action, count):
        column = min(self.column, self.width - 1)
        row = self.cells(column)
        match action:
            case "A":
                self.row = max(self.row - count, 0)
            case "B":
                self.row += count
            case "C":
                column = min(column + count, self.width - 1)
            case "D":
                column = max(column - count, 0)
            case "G":
                column = count - 1
            case "K":
                del row[column:]
            case "J":
                del row[column:], self.rows[self.row + 1 :]
            case "P":
                del row[column : column + count]
            case "@":
                row[column:column] = " " * count
                del row[self.width :]
            case _:
                raise AssertionError(f"the screen does not know the code {action}")
        self.column = column


class Terminal:
    """Runs `command` where and as `bergy` runs, which ends it."""

    def __init__(self, bergy, *command, width=80):
        self.device, far_end = pty.openpty()
        self.screen = Screen(width)
        self.resize(width)
        self.decoder = codecs.getincrementaldecoder("utf-8")()
        self.process = subprocess.Popen(
            ["setsid", "--ctty", *command],
            **dict.fromkeys(("stdin", "stdout", "stderr"), far_end),
            cwd=bergy.folder,
            env={"TERM": "xterm"} | bergy.environment,
        )
        bergy.processes.append(self.process)
        os.close(far_end)

    def __del__(self):
        os.close(self.device)

    def resize(self, width):
        self.screen.width = width
        fcntl.ioctl(self.device, termios.TIOCSWINSZ, struct.pack("4H", 50, width, 0, 0))

    def type(self, keys):
        os.write(self.device, keys.encode())

    def text(self, start=0):
        return "\n".join(self.screen.lines()[start:])

    def wait_for(self, pattern, start=0):
        """Until the screen matches from the row `start` on. Returns those rows."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not re.search(pattern, self.text(start)):
            missing = f"no {pattern!r} in:\n{self.text()}"
            patience = max(deadline - time.monotonic(), 0)
            assert select.select([self.device], [], [], patience)[0], missing
            try:
                self.screen.feed(self.decoder.decode(os.read(self.device, 1 << 16)))
            except OSError:
                raise AssertionError(f"the program ended with {missing}") from None
        return self.text(start)

    def exchange(self, keys, pattern):
        """Types, and waits for `pattern` from the cursor's row on."""
        start = self.screen.row
        self.type(keys)
        return self.wait_for(pattern, start)
