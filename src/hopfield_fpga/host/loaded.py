"""Which network each thread that shares a core has loaded."""

from threading import Thread, current_thread
from weakref import WeakKeyDictionary

from hopfield_fpga.core.network import Quantised
from hopfield_fpga.support.errors import InputError


class LoadedNetworks:
    """A thread has the network that it last loaded. One that loaded none shares another's."""

    def __init__(self) -> None:
        self._by_thread: WeakKeyDictionary[Thread, Quantised | None] = WeakKeyDictionary()
        self._latest: Quantised | None = None  # outlives the thread that loaded it

    def __bool__(self) -> bool:
        """Whether the calling thread has a network."""
        return self._by_thread.get(current_thread(), self._latest) is not None

    def set(self, network: Quantised | None) -> None:
        self._by_thread[current_thread()] = self._latest = network

    def update(self, learned: Quantised) -> None:
        """Replaces the calling thread's network, for every thread that shares it."""
        old = self.current()
        for thread, network in list(self._by_thread.items()):
            if network is old:
                self._by_thread[thread] = learned
        if self._latest is old:
            self._latest = learned

    def current(self) -> Quantised:
        if current_thread() not in self._by_thread:
            others = [network for thread, network in self._by_thread.items() if thread.is_alive()]
            if any(network is not self._latest for network in others):
                raise InputError(
                    "other threads have loaded several networks on this device, "
                    "and this thread none: call load() in it first"
                )
        network = self._by_thread.get(current_thread(), self._latest)
        if network is None:
            raise InputError("no network is loaded: call load() first")
        return network
