"""Loaded into every Python that the notebook tests start, kernels included.

It refuses and logs any use of the network. Jupyter's own sockets are ZeroMQ's, and are not seen
here. asyncio on Windows connects to itself, so that one connection is allowed.
"""

import multiprocessing
import os
import sys


def refuse_network(event, arguments):
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"):
        if sys._getframe(1).f_code.co_name.endswith("socketpair"):
            return
        with open(os.environ["NETWORK_LOG"], "a", encoding="utf-8") as log:
            log.write(f"{event} {arguments}\n")
        raise OSError("The lessons must work offline.")


sys.addaudithook(refuse_network)
multiprocessing.set_start_method("spawn", force=True)  # as on Windows and macOS
