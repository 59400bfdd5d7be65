import threading
import time

from support.catalog_services import start_postgres
from support.command import PATIENCE_SECONDS
from support.ledger import UNKNOWN, Ledger
from support.tcp_relay import TcpRelay


def test_postgres_that_restarts_in_mid_commit_loses_nothing(bergy, tmp_path_factory, scaled):
    with start_postgres(tmp_path_factory.mktemp("pg")) as service, TcpRelay(service.port) as relay:
        properties = service.new_catalog()[0] | {"jdbc.sslmode": "disable"}
        bergy.configure(properties | {"warehouse": bergy.warehouse.as_uri()})
        ledger = Ledger(bergy)
        uri = properties["uri"].replace(f":{service.port}", f":{relay.port}")
        options = [f"-P{key}={value}" for key, value in (bergy.properties | {"uri": uri}).items()]
        for _ in range(scaled(25)):
            ledger.start(*options)
            time.sleep(ledger.chance.uniform(0, 0.3))
            is_swapping = threading.Event()
            relay.before(b"UPDATE iceberg_tables", is_swapping.set)
            assert is_swapping.wait(PATIENCE_SECONDS)
            time.sleep(ledger.chance.uniform(0, 0.003))
            service.restart()
            ledger.settle()
        print(f"{ledger.commits} commits were acknowledged, {ledger.codes.count(UNKNOWN)} unknown")
        assert any(ledger.codes)
        ledger.assert_work_goes_on()
