"""The hasher for PASSWORD_HASHERS."""

import functools
import logging
from typing import Any

from django.conf import settings
from django.contrib.auth.hashers import BasePasswordHasher, make_password
from django.core.exceptions import ImproperlyConfigured
from django.utils.encoding import force_bytes

import darkmatter

logger = logging.getLogger("darkmatter")

_LONGEST_PASSWORD = 4096


# Django reads the algorithm's name before the first "$", so it stores a record without that one.
def to_column(record: str) -> str:
    return record.removeprefix("$")


def from_column(stored: str) -> str:
    return f"${stored}" if stored.startswith("darkmatter$") else stored


@functools.cache
def _open(home: str | None, key: str | None) -> darkmatter.PasswordHasher:
    try:
        return darkmatter.PasswordHasher(darkmatter.Client(home), key=key)
    except darkmatter.BadInputError as error:
        raise ImproperlyConfigured(f"DARKMATTER_HOME: {error}") from error


def configured_hasher(home: str | None = None) -> darkmatter.PasswordHasher:
    """The process's one hasher for the settings, or for another home."""
    home = home or getattr(settings, "DARKMATTER_HOME", None)
    return _open(home, getattr(settings, "DARKMATTER_KEY", None))


def _can_hash(password: bytes) -> bool:
    return 0 < len(password) <= _LONGEST_PASSWORD


class DarkmatterPasswordHasher(BasePasswordHasher):
    """An outage raises darkmatter.CouldNotCheckError. It is never a wrong password."""

    algorithm = "darkmatter"

    def encode(self, password: str | bytes, salt: str) -> str:
        typed = force_bytes(password)
        # Django also hashes what is typed for a user who does not exist, so this must not raise.
        if not _can_hash(typed):
            logger.warning("a password that is empty or over 4,096 bytes is made unusable")
            return make_password(None)
        return to_column(configured_hasher().hash(typed))

    def verify(self, password: str | bytes, encoded: str) -> bool:
        typed = force_bytes(password)
        try:
            return _can_hash(typed) and configured_hasher().verify(from_column(encoded), typed)
        except darkmatter.WrongPasswordError:
            return False

    def must_update(self, encoded: str) -> bool:
        return configured_hasher().needs_rehash(from_column(encoded))

    def safe_summary(self, encoded: str) -> dict[Any, Any]:
        return {"algorithm": self.algorithm}

    def harden_runtime(self, password: str, encoded: str) -> None:
        """Nothing: the gap between two schemes' or costs' times cannot be computed."""
