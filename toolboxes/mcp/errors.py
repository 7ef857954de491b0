"""The one failure after which a call may be made again."""


class NotDelivered(Exception):
    """The connection is of no more use, and the server has surely not run the call."""
