CREATE TABLE orders (id BIGINT, ordered_at TIMESTAMP) USING iceberg PARTITIONED BY (days(ordered_at));
INSERT INTO orders VALUES (1, '2026-09-23 10:00'), (2, '2026-09-24 10:00');
ALTER TABLE orders REPLACE PARTITION FIELD days(ordered_at) WITH hours(ordered_at);
ALTER TABLE orders ADD PARTITION FIELD bucket(1, id) AS shard;
INSERT INTO orders VALUES (3, '2026-09-24 10:30'), (4, '2026-09-24 11:00');
ALTER TABLE orders DROP PARTITION FIELD shard;
SELECT id, _spec_id FROM orders WHERE ordered_at >= '2026-09-24' AND ordered_at < '2026-09-24 11:00'
ORDER BY id;
--> 2 | 0
--> 3 | 2
EXPLAIN FROM orders WHERE ordered_at >= '2026-09-24 11:00';
--~ files: 1 read, 3 skipped
ALTER TABLE orders DROP COLUMN ordered_at;
--error invalid argument: ordered_at

-- Version 1 keeps a dropped field as void, and is then unpartitioned.
CREATE TABLE one (id INT, c STRING) PARTITIONED BY (c) TBLPROPERTIES ('format-version' = '1');
INSERT INTO one VALUES (1, 'a');
ALTER TABLE one DROP PARTITION FIELD c;
INSERT OVERWRITE one VALUES (2, 'b');
ALTER TABLE one ADD PARTITION FIELD c;
INSERT INTO one VALUES (3, 'c');
SELECT id, _partition::VARCHAR FROM one ORDER BY id;
--> 2 | {'c_1000': NULL, 'c': NULL}
--> 3 | {'c_1000': NULL, 'c': c}
ALTER TABLE one SET TBLPROPERTIES ('format-version' = '2');
SHOW TBLPROPERTIES one ('format-version');
--> format-version | 2

-- The source of an old spec can go.
CREATE TABLE gone (id INT, k INT) PARTITIONED BY (bucket(4, k));
INSERT INTO gone VALUES (1, 1);
ALTER TABLE gone DROP PARTITION FIELD bucket(4, k);
ALTER TABLE gone DROP COLUMN k;
INSERT INTO gone VALUES (2);
SELECT sum(id) FROM gone;
--> 3
SELECT sum(record_count) FROM gone.partitions;
--> 2
CALL system.rewrite_data_files('gone', options => map('rewrite-all', 'true'));
--~ 2 | 1
SELECT id, _spec_id FROM gone ORDER BY id;
--> 1 | 1
--> 2 | 1

-- So can that of an old sort order.
CREATE TABLE unsorted (id INT, k INT);
ALTER TABLE unsorted WRITE ORDERED BY k;
INSERT INTO unsorted VALUES (1, 2), (2, 1);
ALTER TABLE unsorted DROP COLUMN k;
--error invalid argument: k
ALTER TABLE unsorted WRITE UNORDERED;
ALTER TABLE unsorted DROP COLUMN k;
CALL system.rewrite_data_files('unsorted', options => map('rewrite-all', 'true'));
--~ 1 | 1
SELECT sum(id) FROM unsorted;
--> 3

-- Each file is judged by the spec that it was written with.
CREATE TABLE back (a INT, b INT) PARTITIONED BY (a);
INSERT INTO back VALUES (1, 2), (2, 1);
ALTER TABLE back REPLACE PARTITION FIELD a WITH b;
INSERT INTO back VALUES (3, 1);
ALTER TABLE back REPLACE PARTITION FIELD b WITH a;
INSERT OVERWRITE back PARTITION (a = 1) VALUES (9);
SELECT a, b, _spec_id FROM back ORDER BY a;
--> 1 | 9 | 0
--> 2 | 1 | 0
--> 3 | 1 | 1
SELECT a FROM back WHERE b = 1 ORDER BY a;
--> 2
--> 3
