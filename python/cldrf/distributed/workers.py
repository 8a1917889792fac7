"""The user's cluster, and the check that its workers run this very cldrf."""

import pickle
from collections.abc import Callable
from typing import Any

from dask.base import get_scheduler

import cldrf
from cldrf.errors import InputError


def portable(work: Callable[..., Any]) -> Callable[..., Any]:
    """`work`, in a wrapper that any process can unpickle: the scheduler needs no cldrf, and a worker can say so."""
    pickled, version = pickle.dumps(work), cldrf.__version__

    def run(*arguments: Any) -> Any:
        try:
            found = __import__("cldrf").__version__
        except ImportError as error:
            raise ImportError(f"A worker cannot import cldrf ({error}). Install {version} on every worker.") from None
        if found != version:
            raise ImportError(f"A worker has cldrf {found}, and this is {version}. Install it on every worker.")
        return pickle.loads(pickled)(*arguments)

    return run


def connect(address: str) -> Any:
    """A client, which Dask uses until it is closed."""
    from distributed import Client

    try:
        return Client(address)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address!r} ({error}). Check the address.") from None


def check_workers() -> None:
    """Those that join later meet the same check in their first task."""
    if client := current_client():
        for address, answer in client.run(portable(bool), on_error="return").items():
            if isinstance(answer, Exception):
                raise InputError(f"{answer} The worker is at {address}.")


def current_client() -> Any:
    """The `distributed` client that Dask would compute with, if any."""
    owner = getattr(get_scheduler(), "__self__", None)
    return owner if hasattr(owner, "run_on_scheduler") else None
