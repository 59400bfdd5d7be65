"""What Bergy raises. An argument of the wrong Python type raises `TypeError` instead."""


class Error(Exception):
    """Any failure. The table is as it was, unless this is a `CommitUnknownError`.

    `table` and `column` name what it is about, and `hint` says what to do next. Each may be empty.
    """

    table: str = ""
    column: str = ""
    hint: str = ""


class UsageError(Error, ValueError):
    """The configuration or an option is wrong."""


class InvalidArgumentError(Error, ValueError):
    """A name, statement, type or value is wrong."""


class NotFoundError(Error, LookupError):
    """There is no such table, namespace, column, snapshot or file."""


class AlreadyExistsError(Error):
    """The name is taken."""


class NotEmptyError(Error):
    """The namespace still holds something."""


class UnauthenticatedError(Error):
    """A service does not know who is asking."""


class ForbiddenError(Error):
    """A service knows who is asking, and does not allow this."""


class UnsupportedError(Error):
    """Valid, but not something Bergy does."""


class CorruptError(Error):
    """A stored file is not what the specification says."""


class StorageError(Error, OSError):
    """Storage, the catalog or a stream of rows failed."""


class ConflictError(Error):
    """Another writer got there first. Nothing was committed, so it is safe to start again."""


class CommitUnknownError(Error):
    """The commit may or may not have happened. Look at the table before repeating it."""


class CancelledError(Error):
    """Ctrl-C stopped the work of this catalog connection."""


class InternalError(Error):
    """A fault in Bergy."""


_BY_KIND: dict[str, type[Error]] = {
    "usage": UsageError,
    "invalid argument": InvalidArgumentError,
    "not found": NotFoundError,
    "already exists": AlreadyExistsError,
    "not empty": NotEmptyError,
    "unauthenticated": UnauthenticatedError,
    "forbidden": ForbiddenError,
    "unsupported": UnsupportedError,
    "corrupt": CorruptError,
    "input or output": StorageError,
    "conflict": ConflictError,
    "commit outcome unknown": CommitUnknownError,
    "cancelled": CancelledError,
    "internal": InternalError,
}


def _from_library(kind: str, description: str, table: str, column: str, hint: str) -> Error:
    error = _BY_KIND.get(kind, Error)(description)
    error.table, error.column, error.hint = table, column, hint
    return error


def _unsupported_type(column: str, kind: object) -> Error:
    hint = "Cast it to another type."
    description = f"column '{column}' has type {kind}, which Iceberg lacks\n{hint}"
    return _from_library("unsupported", description, "", column, hint)
