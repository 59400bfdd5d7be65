CREATE TABLE orders (id BIGINT, city STRING, ordered_at TIMESTAMP) PARTITIONED BY (days(ordered_at));
INSERT INTO orders
SELECT range, 'city ' || range // 10, TIMESTAMP '2026-09-20' + INTERVAL (range // 10) DAY FROM range(70);

EXPLAIN SELECT * FROM orders;
--~ files: 7 read, 0 skipped
EXPLAIN SELECT * FROM orders WHERE ordered_at >= '2026-09-24';
--~ Scan default.orders
--~ files: 3 read, 4 skipped
EXPLAIN SELECT city FROM orders WHERE ordered_at::DATE = '2026-09-21';
--~ files: 1 read, 6 skipped
EXPLAIN SELECT city FROM orders WHERE id IN (1, 2, 3, 4, 5, 6, 65);
--~ files: 2 read, 5 skipped
EXPLAIN SELECT id FROM orders WHERE city LIKE 'city 3%' OR 15 > id;
--~ files: 3 read, 4 skipped
EXPLAIN INSERT INTO orders SELECT * FROM orders WHERE id BETWEEN 10 AND 29;
--~ files: 2 read, 5 skipped
EXPLAIN ANALYZE SELECT * FROM orders a JOIN orders b USING (city) WHERE a.id < 10 AND b.id >= 50;
--~ files: 1 read, 6 skipped
--~ files: 2 read, 5 skipped
SELECT current_setting('disabled_optimizers') = '';
--> true

-- The filter's column is neither the first nor among those selected.
SELECT id FROM orders WHERE ordered_at = '2026-09-26' AND id % 10 = 0;
--> 60

-- One scan under two filters.
WITH o AS NOT MATERIALIZED (SELECT * FROM orders)
SELECT (SELECT count(*) FROM o WHERE id < 5), (SELECT count(*) FROM o WHERE id >= 63);
--> 5 | 7
WITH o AS NOT MATERIALIZED (SELECT * FROM orders)
SELECT (SELECT count(*) FROM o WHERE id < 5), (SELECT count(id) FROM o);
--> 5 | 70
SELECT n FROM (SELECT id, count(*) OVER (PARTITION BY id % 2) AS n FROM orders) WHERE id = 3;
--> 35

-- Filters that must stay above the scan.
SELECT count(*) FROM (SELECT * FROM orders ORDER BY id LIMIT 15) WHERE id >= 10;
--> 5
SELECT count(*) FROM orders a LEFT JOIN orders b ON a.id = b.id AND a.id < 10 WHERE b.id IS NULL;
--> 60
SELECT count(*) FROM orders WHERE NOT (id < 60 AND id % 2 = 0);
--> 40
SELECT count(*) FROM orders WHERE id < 5 OR length(city) = 6;
--> 70
SET default_collation = 'nocase';
SELECT count(*) FROM orders WHERE city = 'CITY 1';
--> 10
SELECT count(*) FROM orders WHERE city IN ('CITY 1', 'CITY 2');
--> 20
RESET default_collation;

-- now() is the same when the scan is pruned and when its rows are filtered.
CREATE TABLE moments AS SELECT now() + INTERVAL (range) HOUR AS seen FROM range(-2, 0);
EXPLAIN SELECT * FROM moments WHERE seen > now();
--~ files: 0 read, 1 skipped
SELECT count(*) FROM moments WHERE seen > now() - INTERVAL 90 MINUTE;
--> 1
