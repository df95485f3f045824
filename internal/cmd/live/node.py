"""Answers with the server's name, on port 80 and over TLS on port 6443. nodes.go does the same for the simulator.

/needs-host  fails without a Host header.
/health      fails once /fail has been requested.
/slow/<n>    answers after n milliseconds.
/held        answers "yes" while a slow request is waiting.
"""

import socket
import ssl
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

failing = threading.Event()
holding = threading.Event()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self) -> None:
        status, body = 200, socket.gethostname()
        if self.path == "/needs-host" and not self.headers["Host"]:
            status = 400
        elif self.path == "/health" and failing.is_set():
            status = 503
        elif self.path == "/fail":
            failing.set()
        elif self.path == "/held":
            body = "yes" if holding.is_set() else "no"
        elif self.path.startswith("/slow/"):
            holding.set()
            time.sleep(int(self.path.removeprefix("/slow/")) / 1000)
            holding.clear()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())


context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
context.load_cert_chain("/root/cert.pem", "/root/key.pem")
api = ThreadingHTTPServer(("", 6443), Handler)
api.socket = context.wrap_socket(api.socket, server_side=True, do_handshake_on_connect=False)
threading.Thread(target=api.serve_forever).start()
ThreadingHTTPServer(("", 80), Handler).serve_forever()
