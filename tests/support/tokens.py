"""Keys and tokens as an identity provider has them. OpenSSL signs."""

import base64
import json
import subprocess


def encode(value):
    raw = value if isinstance(value, bytes) else json.dumps(value).encode()
    return base64.urlsafe_b64encode(raw).decode().rstrip("=")


def openssl(*arguments, stdin=b""):
    return subprocess.run(
        ["openssl", *arguments], input=stdin, capture_output=True, check=True
    ).stdout


class Key:
    def __init__(self, folder, name, kind="RSA"):
        self.name, self.kind, self.file = name, kind, folder / f"{name}.pem"
        option = "rsa_keygen_bits:2048" if kind == "RSA" else "ec_paramgen_curve:P-256"
        openssl("genpkey", "-algorithm", kind, "-pkeyopt", option, "-out", self.file)
        self.public = openssl("pkey", "-in", self.file, "-pubout", "-outform", "DER")

    def jwk(self):
        # Each is at a fixed distance from the end of the DER form.
        if self.kind == "RSA":
            parts = {"n": encode(self.public[-261:-5]), "e": "AQAB"}
        else:
            parts = {
                "crv": "P-256",
                "x": encode(self.public[-64:-32]),
                "y": encode(self.public[-32:]),
            }
        return {"kid": self.name, "kty": self.kind} | parts

    def token(self, claims, **header):
        header = {"alg": "RS256" if self.kind == "RSA" else "ES256", "kid": self.name} | header
        text = f"{encode(header)}.{encode(claims)}"
        signature = openssl("dgst", "-sha256", "-sign", self.file, stdin=text.encode())
        if self.kind == "EC":
            first_end = 4 + signature[3]
            numbers = signature[4:first_end], signature[first_end + 2 :]
            signature = b"".join(number.rjust(32, b"\0")[-32:] for number in numbers)
        return f"{text}.{encode(signature)}"
