"""The one kind of error that users see."""


class SurelabelError(Exception):
    """Something the user can put right. The message names the cause and the remedy in a line or two."""


def unexpected(error: Exception) -> str:
    """What `status` shows of any other error in the server."""
    return f"Unexpected {type(error).__name__}; the log of `surelabel serve` has more."
