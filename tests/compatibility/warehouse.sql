CREATE NAMESPACE db;
CREATE NAMESPACE db.deep;
CREATE TABLE db.deep.empty (id INT);
USE db;

CREATE TABLE v1 (id INT, name STRING) PARTITIONED BY (bucket(2, id))
TBLPROPERTIES ('format-version' = '1', 'write.metadata.compression-codec' = 'gzip');
INSERT INTO v1 VALUES (1, 'one'), (2, '둘'), (3, NULL);
DELETE FROM v1 WHERE id = 3;

CREATE TABLE v2 (id INT NOT NULL, seen TIMESTAMPTZ, price DECIMAL(9, 2)) PARTITIONED BY (day(seen))
TBLPROPERTIES ('write.delete.mode' = 'merge-on-read');
INSERT INTO v2 VALUES (1, '2026-01-01 10:00:00Z', 1.5), (2, '2026-01-02 10:00:00Z', -2.25),
                      (3, '2026-01-02 11:00:00Z', NULL);
ALTER TABLE v2 CREATE TAG first;
ALTER TABLE v2 CREATE BRANCH work;
INSERT INTO v2.branch_work VALUES (9, NULL, 9);
DELETE FROM v2 WHERE id = 2;
ALTER TABLE v2 ALTER COLUMN id TYPE BIGINT;
ALTER TABLE v2 RENAME COLUMN price TO total;
ALTER TABLE v2 REPLACE PARTITION FIELD day(seen) WITH hour(seen);
ALTER TABLE v2 WRITE ORDERED BY id;
INSERT INTO v2 VALUES (4, '2026-01-03 10:00:00Z', 4);
CALL system.compute_table_stats('v2');
CREATE VIEW late AS SELECT id FROM v2 WHERE seen >= '2026-01-02';

CREATE TABLE v3 (id INT, moment TIMESTAMP_NS, extra VARIANT, items ARRAY<STRUCT<n: INT>>)
TBLPROPERTIES ('format-version' = '3', 'write.update.mode' = 'merge-on-read');
INSERT INTO v3 VALUES (1, '2026-01-01 00:00:00.123456789', '{"a":[1,2.50]}', [{'n': 1}]),
                      (2, NULL, NULL, []);
ALTER TABLE v3 ADD COLUMN state STRING DEFAULT 'new';
UPDATE v3 SET state = 'old' WHERE id = 2;

CREATE TABLE orc TBLPROPERTIES ('write.format.default' = 'orc') AS FROM v2;
CREATE TABLE avro TBLPROPERTIES ('write.format.default' = 'avro') AS FROM v2;
