CREATE TABLE orders (id BIGINT NOT NULL COMMENT 'unique', item STRING, ordered_at TIMESTAMP)
USING iceberg PARTITIONED BY (days(ordered_at)) COMMENT 'what was sold'
TBLPROPERTIES ('owner' = 'shop', commit.retry.num-retries = 7);
--status Created table default.orders
SELECT * FROM orders;
--columns id | item | ordered_at
INSERT INTO orders VALUES (1, 'tea', '2026-09-23 10:00'), (2, NULL, TIMESTAMP '2026-09-24 11:00');
--status Inserted 2 rows into default.orders
INSERT INTO orders (ordered_at, ID) VALUES (DATE '2026-09-25', '3');
--status Inserted 1 row into default.orders
INSERT INTO orders BY NAME SELECT 'jam' AS item, 4 AS id;
WITH more AS (SELECT id + 10 AS id, item FROM orders WHERE id = 1)
INSERT INTO TABLE orders (id, item) SELECT * FROM more;
INSERT INTO orders SELECT * FROM orders WHERE false;
--status Inserted 0 rows into default.orders
SELECT * FROM orders ORDER BY id;
--> 1 | tea | 2026-09-23T10:00:00
--> 2 | null | 2026-09-24T11:00:00
--> 3 | null | 2026-09-25T00:00:00
--> 4 | jam | null
--> 11 | tea | null

CREATE TABLE orders (x INT);
--error already exists: default.orders
CREATE TABLE IF NOT EXISTS orders AS SELECT error('must not run');
--status Kept the existing table default.orders

CREATE TABLE totals PARTITIONED BY (item) AS SELECT item, count(*) AS n FROM orders GROUP BY item;
--status Created table default.totals with 3 rows
CREATE TABLE typed (a INT, b STRING) AS VALUES ('1', 2);
SELECT a + 1, b || '!' FROM typed;
--> 2 | 2!

-- A replaced table keeps its history, and may be filled from itself.
CREATE OR REPLACE TABLE totals AS SELECT n * 2 AS doubled FROM totals WHERE item = 'tea';
--status Replaced table default.totals with 1 row
SELECT * FROM totals;
--columns doubled
--> 4
SELECT count(*) FROM totals.snapshots;
--> 2
REPLACE TABLE totals (z DATE);
SELECT count(*) FROM totals;
--> 0
REPLACE TABLE total AS SELECT 1 AS a;
--error not found: Did you mean

CREATE TABLE placed (a INT) LOCATION '${folder}/placed';
INSERT INTO placed VALUES (1);
SELECT count(*) FROM glob('${folder}/placed/data/*.parquet');
--> 1
ALTER TABLE placed RENAME TO moved;
SELECT * FROM moved;
--> 1
DROP TABLE moved PURGE;
--status Dropped table default.moved
SELECT count(*) FROM glob('${folder}/placed/**');
--> 0

CREATE TABLE kept LOCATION '${folder}/kept' AS SELECT 1 AS a;
DROP TABLE kept;
SELECT count(*) FROM glob('${folder}/kept/data/*.parquet');
--> 1
DROP TABLE kept;
--error not found: default.kept
DROP TABLE IF EXISTS kept;
--status There is no table default.kept

CREATE TABLE as_orc USING orc AS SELECT 1 AS a;
CREATE TABLE as_avro TBLPROPERTIES ('write.format.default' = 'avro') AS SELECT 2 AS a;
SELECT a, file_format FROM as_orc, as_orc.files UNION ALL
SELECT a, file_format FROM as_avro, as_avro.files ORDER BY a;
--> 1 | ORC
--> 2 | AVRO
