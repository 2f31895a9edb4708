#!/usr/bin/env python3
"""A central system of its own for one redtag station, written from docs/protocol.md.

    consumer.py HUB_DIR STATION_CERTIFICATE JOURNAL_FILE

It stands in for `redtag-hub run`, with the broker, certificates and command key of the folder that
`redtag-hub init` made. It appends each new block to JOURNAL_FILE, which `zstd -dc` reads, prints
its events on standard output, and acks it. It says "listening" on standard error once it is.

Needs python3-cryptography, python3-jwt, python3-paho-mqtt and python3-zstandard.
"""
import hashlib
import json
import os
import struct
import sys
from pathlib import Path
from typing import Any, Iterator, Optional
from urllib.parse import urlsplit

import jwt
import paho.mqtt.client as mqtt
import zstandard
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

HEADER = struct.Struct(">15xBQIII32s")  # format, first, count, size, packed size, previous hash


def blocks_in(data: bytes) -> Iterator[tuple[str, dict[str, Any], bytes]]:
    """Yields each whole block's previous hash, end position and bytes."""
    start = 0
    while start + HEADER.size <= len(data):
        _, first, count, _, packed, previous = HEADER.unpack_from(data, start)
        block = data[start:start + HEADER.size + packed]
        start += HEADER.size + packed
        if start <= len(data):
            end = {"sequence": first + count - 1, "hash": hashlib.sha256(block).hexdigest()}
            yield previous.hex(), end, block


class Consumer:
    def __init__(self, hub: Path, certificate: Path, journal: Path) -> None:
        station = x509.load_pem_x509_certificate(certificate.read_bytes())
        self.station = str(station.subject.get_attributes_for_oid(x509.OID_COMMON_NAME)[0].value)
        self.station_key = station.public_key().public_bytes(
            Encoding.PEM, PublicFormat.SubjectPublicKeyInfo).decode()
        self.command_key = (hub / "command.key").read_text()
        self.topic = f"redtag/v1/{self.station}/"
        self.pieces: dict[bytes, dict[int, bytes]] = {}
        self.journal = journal.open("ab")
        kept = list(blocks_in(journal.read_bytes()))
        self.journal.truncate(sum(len(block) for _, _, block in kept))  # a crash leaves half
        self.tip = kept[-1][1] if kept else {"sequence": 0, "hash": "0" * 64}
        self.held = {"0" * 64} | {end["hash"] for _, end, _ in kept}

    def whole(self, payload: bytes) -> Optional[bytes]:
        if not payload.startswith(b"piece "):
            return payload
        header, _, data = payload.partition(b"\n")
        _, name, index, count = header.split()
        self.pieces.setdefault(name, {})[int(index)] = data
        if len(self.pieces) > 64:
            del self.pieces[next(iter(self.pieces))]
        if len(self.pieces.get(name, {})) < int(count):
            return None
        return b"".join(data for _, data in sorted(self.pieces.pop(name).items()))

    def take(self, message: bytes) -> dict[str, Any]:
        """Stores a batch, and returns the claims of its ack."""
        token, _, body = message.partition(b"\n")
        batch = jwt.decode(token.decode(), self.station_key, algorithms=["ES256"])
        blocks = list(blocks_in(body))
        if (batch["v"], batch["type"], batch["station"]) != (1, "batch", self.station):
            raise ValueError("not a batch of this station's")
        chained = all(a[1]["hash"] == b[0] for a, b in zip(blocks, blocks[1:]))
        if not blocks or not chained or blocks[-1][1] != batch["end"]:
            raise ValueError("the blocks are not those that were signed")
        if blocks[0][0] not in self.held:
            if not batch["anchor"]:
                return {"held": self.tip, "round": batch["round"], "rewind": True}
            print(f"gap: the station has freed what follows {self.tip}", file=sys.stderr)
        new = [(end, block) for _, end, block in blocks if end["hash"] not in self.held]
        self.journal.write(b"".join(block for _, block in new))
        self.journal.flush()
        os.fsync(self.journal.fileno())  # the ack lets the station free these blocks
        for end, block in new:
            self.tip = end
            self.held.add(end["hash"])
            sys.stdout.buffer.write(zstandard.ZstdDecompressor().decompress(block[HEADER.size:]))
        sys.stdout.flush()
        return {"held": batch["end"], "round": batch["round"]}

    def on_message(self, client: mqtt.Client, _: Any, message: mqtt.MQTTMessage) -> None:
        try:
            if batch := self.whole(message.payload):
                ack = {"v": 1, "type": "ack", "station": self.station, **self.take(batch)}
                client.publish(self.topic + "ack", jwt.encode(ack, self.command_key, "ES256"), 1)
        except (jwt.InvalidTokenError, KeyError, ValueError) as error:
            print(f"set aside: {error!r}", file=sys.stderr)


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    folder = Path(sys.argv[1])
    consumer = Consumer(folder, Path(sys.argv[2]), Path(sys.argv[3]))
    broker = urlsplit(json.loads((folder / "hub.json").read_text())["url"])
    link = mqtt.Client(protocol=mqtt.MQTTv5)
    link.tls_set(str(folder / "ca.pem"), str(folder / "hub.pem"), str(folder / "hub.key"))
    link.on_connect = lambda *_: link.subscribe(consumer.topic + "journal", 1)
    link.on_subscribe = lambda *_: print("listening", file=sys.stderr)
    link.on_message = consumer.on_message
    link.connect(broker.hostname, broker.port or 8883)
    link.loop_forever()
