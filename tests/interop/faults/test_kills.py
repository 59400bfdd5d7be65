import time

from support.ledger import UNKNOWN, Ledger
from support.server import Server


def pause(ledger):
    time.sleep(ledger.chance.uniform(0, 0.1))


def test_600_kills_of_writers_lose_no_commit_and_leave_none_half_made(bergy, scaled):
    ledger = Ledger(bergy, writers=3)
    while ledger.codes.count(-9) < scaled(600):
        assert len(ledger.codes) < scaled(3000), "the writers end before they are killed"
        ledger.start()
        for writer in ledger.writers:
            pause(ledger)
            writer.process.kill()
        ledger.settle()
    print(f"{ledger.commits} commits were acknowledged")
    assert ledger.commits > scaled(600)
    ledger.assert_work_goes_on()


def test_400_kills_of_the_server_lose_no_commit_and_leave_none_half_made(bergy, scaled):
    ledger = Ledger(bergy)
    for _ in range(scaled(400)):
        server = Server(bergy)
        ledger.start("--catalog", server.url, "-Prest.client.max-retries=0")
        pause(ledger)
        pause(ledger)
        server.process.kill()
        server.reader.join()
        with bergy:
            ledger.settle()
    print(f"{ledger.commits} commits were acknowledged, {ledger.codes.count(UNKNOWN)} unknown")
    assert ledger.commits > scaled(400)
    ledger.assert_work_goes_on()
