"""One exception for each exit code of the darkmatter command. No message holds a secret."""


class Error(Exception):
    """The base of all that follow."""


class WrongPasswordError(Error):
    """The check ran to its end, and the password or the user id is wrong."""


class BadSignatureError(Error):
    """This is not that key's signature of that message."""


class BadInputError(Error, ValueError):
    """An argument, a record or a file is missing, malformed or too long."""


class CouldNotCheckError(Error):
    """The service is unreachable, or refused, or lacks the key. The password may well be right."""


class OverQuotaError(CouldNotCheckError):
    """The same call would be within its quota after `retry_after` seconds."""

    def __init__(self, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


def from_status(status: int, message: bytes, retry_after_ms: int) -> Error:
    """The exception for a darkmatter_status, which _native raises."""
    text = message.decode(errors="replace")
    if status == 4:
        return OverQuotaError(text, retry_after_ms / 1000)
    return BadInputError(text) if status == 2 else CouldNotCheckError(text)
