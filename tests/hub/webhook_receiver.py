"""A webhook on loopback, for tests: webhook_receiver.py [CERTIFICATE KEY]

Prints its port, then a line for each request. The request's path is the status to answer with.
"""
import json
import ssl
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        seen = {"path": self.path, "authorization": self.headers["Authorization"], "body": body}
        print(json.dumps(seen), flush=True)
        self.send_response(int(self.path[1:]))
        self.send_header("Location", "/200")
        self.end_headers()


server = HTTPServer(("127.0.0.1", 0), Receiver)
if len(sys.argv) > 1:
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(sys.argv[1], sys.argv[2])
    server.socket = tls.wrap_socket(server.socket, server_side=True)
print(server.server_port, flush=True)
server.serve_forever()
