import random
import socket
import struct

import pytest

from support.ledger import FAILED, SEED, Ledger
from support.minio import BUCKET, start_minio
from support.proxy import Reply
from support.stores import Relay

SLOW_DOWN = Reply(503, b"<Error><Code>SlowDown</Code><Message>Reduce your rate.</Message></Error>")


class UnreliableRelay(Relay):
    """Throttles or resets a `share` of the requests, before or after the store has seen them."""

    share, faults = 0, 0
    chance = random.Random(SEED)

    def forward(self, request):
        if self.chance.random() >= self.share:
            return super().forward(request)
        self.faults += 1
        if self.chance.random() < 0.5:
            super().forward(request)
        return self.chance.choice([SLOW_DOWN, None])

    def shutdown_request(self, request):
        request.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        request.close()


@pytest.fixture
def relay(bergy, tmp_path_factory):
    with start_minio(tmp_path_factory.mktemp("minio")) as minio:
        catalog = {"uri": f"sqlite:{bergy.folder}/catalog.db", "warehouse": f"s3://{BUCKET}/w"}
        bergy.configure(minio.properties | catalog)
        with UnreliableRelay(minio.endpoint) as relay:
            waits = ["-Ps3.retry.min-wait-ms=1", "-Ps3.retry.max-wait-ms=10"]
            relay.options = [f"-Ps3.endpoint={relay.uri}", *waits]
            yield relay


def test_throttling_and_resets_are_outlasted(bergy, relay, scaled):
    ledger = Ledger(bergy, writers=1)
    relay.share = 0.15
    for _ in range(scaled(10)):
        ledger.start(*relay.options, steps=20)
        ledger.settle()
    assert not any(ledger.codes)
    assert relay.faults > scaled(10)


def test_a_store_that_outlasts_the_retries_fails_a_commit_whole(bergy, relay, scaled):
    ledger = Ledger(bergy)
    for _ in range(scaled(50)):
        relay.share = ledger.chance.uniform(0.05, 0.3)
        ledger.start(*relay.options, "-Ps3.retry.num-retries=1", steps=20)
        ledger.settle()
    assert FAILED in ledger.codes
    assert ledger.commits > 0
    ledger.assert_work_goes_on()
