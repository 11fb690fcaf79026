"""The errors that a command shows as one message, without a traceback."""


class CourseError(Exception):
    """A wrong call or a broken course: exit status 2."""


class NewerFormat(CourseError):
    """A stored file from a later release, which must be neither read nor written over."""


class AuthorError(Exception):
    """A fault in an exercise or its solution: exit status 1."""


class NeedsExtra(AuthorError):
    """An exercise that imports an optional library, which is not installed. The others still work."""
