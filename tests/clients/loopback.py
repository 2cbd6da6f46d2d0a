"""loopback.py COMMAND...: in a new network namespace, bring `lo` up and run the command. `ip` may be missing."""

import fcntl
import os
import socket
import struct
import sys

SIOCGIFFLAGS, SIOCSIFFLAGS, IFF_UP = 0x8913, 0x8914, 1
IFREQ = struct.Struct("16sH22x")

if __name__ == "__main__":
    with socket.socket() as handle:
        name, flags = IFREQ.unpack(fcntl.ioctl(handle, SIOCGIFFLAGS, IFREQ.pack(b"lo", 0)))
        fcntl.ioctl(handle, SIOCSIFFLAGS, IFREQ.pack(name, flags | IFF_UP))
    os.execvp(sys.argv[1], sys.argv[1:])
