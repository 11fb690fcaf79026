"""The site's own key, with which it signs what it tells the LMS."""

import hashlib
import secrets
import time
from functools import lru_cache
from typing import Any

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from jwt.algorithms import RSAAlgorithm
from sqlalchemy import Connection

from nbexact._notebooks.nbgrader.site_database import put_setting, setting

#: Moodle refuses a token that seems to come from the future, so ours are dated this much earlier.
_BACKDATED_SECONDS = 60


class ToolKey:
    def __init__(self, pem: str) -> None:
        key = serialization.load_pem_private_key(pem.encode(), None)
        assert isinstance(key, rsa.RSAPrivateKey)
        self._key = key
        public = RSAAlgorithm.to_jwk(key.public_key(), as_dict=True)
        self._id = hashlib.sha256(public["n"].encode()).hexdigest()[:20]
        self.public = {name: public[name] for name in ("kty", "n", "e")}
        self.public |= {"kid": self._id, "alg": "RS256", "use": "sig"}

    def sign(self, claims: dict[str, Any], seconds: int) -> str:
        now, once = int(time.time()), secrets.token_hex(16)
        times = {"iat": now - _BACKDATED_SECONDS, "exp": now + seconds, "jti": once, "nonce": once}
        return jwt.encode(claims | times, self._key, "RS256", headers={"kid": self._id})


_loaded = lru_cache(maxsize=1)(ToolKey)


def make_key(connection: Connection) -> None:
    """A key that exists is kept."""
    pem = rsa.generate_private_key(public_exponent=65537, key_size=2048).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    put_setting(connection, "lti key", pem.decode(), replace=False)


def read_key(connection: Connection) -> ToolKey:
    return _loaded(str(setting(connection, "lti key")))
