"""Answers with the server's name, on port 80 and over TLS on port 6443. nodes.go does the same for the simulator."""

import socket
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self) -> None:
        name = socket.gethostname().encode()
        self.send_response(400 if self.path == "/needs-host" and not self.headers["Host"] else 200)
        self.send_header("Content-Length", str(len(name)))
        self.end_headers()
        self.wfile.write(name)


context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
context.load_cert_chain("/root/cert.pem", "/root/key.pem")
api = ThreadingHTTPServer(("", 6443), Handler)
api.socket = context.wrap_socket(api.socket, server_side=True, do_handshake_on_connect=False)
threading.Thread(target=api.serve_forever).start()
ThreadingHTTPServer(("", 80), Handler).serve_forever()
