"""Stands between a client and a server of any protocol, to cut or hold up one exchange."""

import contextlib
import socket
import socketserver
import sys
import threading


class Link(socketserver.BaseRequestHandler):
    def handle(self):
        relay = self.server
        self.is_cut = False
        with socket.create_connection(("127.0.0.1", relay.upstream)) as server:
            for end in (server, self.request):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=self.pass_replies, args=(server,), daemon=True).start()
            with contextlib.suppress(OSError):
                while data := self.request.recv(1 << 16):
                    relay.sent += data
                    if relay.trigger and relay.trigger in data:
                        relay.trigger = None
                        self.is_cut = relay.action()
                    server.sendall(data)
                server.shutdown(socket.SHUT_RDWR)

    def pass_replies(self, server):
        with contextlib.suppress(OSError):
            while (data := server.recv(1 << 16)) and not self.is_cut:
                self.request.sendall(data)
        # Also after a reset, or the client would wait for ever.
        with contextlib.suppress(OSError):
            self.request.shutdown(socket.SHUT_RDWR)


class TcpRelay(socketserver.ThreadingTCPServer):
    """`sent` has all that clients have sent."""

    daemon_threads = True

    def __init__(self, upstream):
        super().__init__(("127.0.0.1", 0), Link)
        self.upstream, self.port = upstream, self.server_address[1]
        self.trigger, self.sent = None, b""
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        # The server may be down.
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)

    def before(self, trigger, work):
        """Runs `work` before the next request that holds `trigger` goes on."""
        self.action, self.trigger = lambda: work() and False, trigger

    def lose_reply_to(self, trigger):
        self.action, self.trigger = lambda: True, trigger
