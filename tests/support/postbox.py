"""Takes notifications on loopback, as a push service (RFC 8030) and as a chat's webhook."""

import json
import os
import threading
from base64 import urlsafe_b64decode, urlsafe_b64encode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import http_ece
import jwt
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat


class Postbox(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.pushes, self.chats, self.status, self.signers = [], [], 201, set()
        self.key, self.auth = ec.generate_private_key(ec.SECP256R1()), os.urandom(16)
        address = f"http://127.0.0.1:{self.server_port}"
        self.subscription = subscription_to(address, self.key, self.auth)
        self.chat_url = f"json://127.0.0.1:{self.server_port}/chat/a-secret-token"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *details):
        self.shutdown()
        super().__exit__(*details)

    def take_push(self, headers, body):
        assert (headers["content-encoding"], headers["ttl"].isdecimal()) == ("aes128gcm", True)
        token, signer = (p.partition("=")[2] for p in headers["authorization"].split(", "))
        key = ec.EllipticCurvePublicKey.from_encoded_point(
            ec.SECP256R1(), urlsafe_b64decode(f"{signer}=")
        )
        jwt.decode(token, jwt.Key.load(key, "ES256"), ["ES256"], audience="http://127.0.0.1")
        self.signers.add(signer)
        return json.loads(http_ece.decrypt(body, private_key=self.key, auth_secret=self.auth))


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        box, body = self.server, self.rfile.read(int(self.headers["content-length"]))
        if box.status < 300 and self.path == "/push":
            box.pushes.append(box.take_push(self.headers, body))
        elif box.status < 300:
            box.chats.append(json.loads(body))
        self.send_response(box.status)
        self.end_headers()

    def log_message(self, *_):
        pass


def subscription_to(address, key=None, auth=bytes(16)):
    key = key or ec.generate_private_key(ec.SECP256R1())
    point = key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
    return {
        "endpoint": f"{address}/push",
        "expirationTime": None,
        "keys": {"auth": _encoded(auth), "p256dh": _encoded(point)},
    }


def _encoded(data):
    return urlsafe_b64encode(data).decode().rstrip("=")
