"""Small networks gain nothing from torch's threads, and on a busy machine these wait on each other."""

import contextlib
from collections.abc import Iterator


@contextlib.contextmanager
def torch_threads(count: int) -> Iterator[None]:
    """Let torch use so many threads in a block or a decorated function, and then restore the user's."""
    import torch

    users = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(users)
