"""Start home_server.py, and reach it directly or over a line that can be cut."""

import json
import signal
import socket
import subprocess
import threading
from contextlib import contextmanager, suppress
from pathlib import Path


class HomeAssistant:
    def __init__(self, python):
        command = [python, "-I", Path(__file__).with_name("home_server.py")]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self._process = subprocess.Popen(command, **pipes)
        self.port, self.token, self.guest_token = json.loads(self._process.stdout.readline())
        self.url = f"http://127.0.0.1:{self.port}"

    def do(self, method, *arguments):
        print(json.dumps([method, *arguments]), file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())

    @contextmanager
    def frozen(self):
        """Its links stay open, and nothing answers."""
        self._process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self._process.send_signal(signal.SIGCONT)

    def close(self):
        try:
            self._process.communicate(timeout=10)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.communicate()


class Line:
    """Passes bytes to a port on loopback. Cutting it is what a restart looks like to a client."""

    def __init__(self, port):
        self._port, self._ends, self.is_up = port, [], True
        self._server = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._server.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        self.is_up = False
        while self._ends:
            self._end(self._ends.pop())

    def close(self):
        self.cut()
        self._end(self._server)

    def _accept(self):
        with suppress(OSError):
            while near := self._server.accept()[0]:
                if not self.is_up:
                    near.close()
                    continue
                far = socket.create_connection(("127.0.0.1", self._port))
                self._ends += [near, far]
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=self._pass_on, args=ends, daemon=True).start()

    @staticmethod
    def _pass_on(source, sink):
        with suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(data)

    @staticmethod
    def _end(end):
        with suppress(OSError):
            end.shutdown(socket.SHUT_RDWR)
        end.close()
