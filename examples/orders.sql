-- An orders table from start to finish. Run it with:  ./dev run sql -f examples/orders.sql

-- The table is partitioned by day, but no column and no query has to know.
CREATE OR REPLACE TABLE orders (
  id         BIGINT NOT NULL,
  customer   STRING,
  amount     DECIMAL(9, 2),
  ordered_at TIMESTAMP
) USING iceberg PARTITIONED BY (days(ordered_at));

-- Each write is one atomic commit, and makes a snapshot.
INSERT INTO orders VALUES
  (1, 'Ada',    19.90, '2026-09-22 09:15'),
  (2, 'Bashir', 42.00, '2026-09-22 17:40'),
  (3, 'Chen',    7.25, '2026-09-23 11:05');

INSERT INTO orders VALUES
  (4, 'Ada',    63.10, '2026-09-24 08:30'),
  (5, 'Dagny',  12.00, '2026-09-25 14:20');

-- Queries are DuckDB's, with joins, windows and the rest.
SELECT customer, count(*) AS orders, sum(amount) AS spent
FROM orders GROUP BY customer ORDER BY spent DESC;

-- This one opens only the files from the 24th on. EXPLAIN before it shows how many are skipped.
SELECT * FROM orders WHERE ordered_at >= '2026-09-24' ORDER BY id;

-- Note the snapshot and the moment at which all is well...
SET VARIABLE good_snapshot = (SELECT snapshot_id FROM orders.refs WHERE name = 'main');
SET VARIABLE good_moment = (SELECT max(made_current_at) FROM orders.history);

-- ...because now someone mistakes euros for cents.
INSERT OVERWRITE orders SELECT id, customer, amount * 100, ordered_at FROM orders;

-- Nothing is lost: the table can be read as it was at any moment.
SELECT id, earlier.amount AS amount_before, latest.amount AS amount_now
FROM orders TIMESTAMP AS OF getvariable('good_moment') AS earlier
JOIN orders AS latest USING (id)
ORDER BY id;

SELECT committed_at, snapshot_id, operation, summary['added-records'] AS added_rows
FROM orders.snapshots ORDER BY committed_at;

-- Rolling back moves a pointer, and rewrites no data.
CALL system.rollback_to_snapshot('orders', getvariable('good_snapshot'));

SELECT * FROM orders ORDER BY id;
