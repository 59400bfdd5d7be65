-- Files are not compressed, so that a changed byte is a changed value.
CREATE NAMESPACE db;
USE db;

CREATE TABLE v1 (id BIGINT, name STRING, seen TIMESTAMP) PARTITIONED BY (truncate(1, name), day(seen))
TBLPROPERTIES ('format-version' = '1', 'write.manifest.compression-codec' = 'uncompressed');
INSERT INTO v1 VALUES (1, 'a', '2026-01-01'), (3, 'b', NULL);

CREATE TABLE v2 (id BIGINT, name STRING, seen TIMESTAMP) PARTITIONED BY (truncate(1, name), day(seen))
TBLPROPERTIES ('write.manifest.compression-codec' = 'uncompressed', 'write.delete.mode' = 'merge-on-read');
INSERT INTO v2 VALUES (1, 'a', '2026-01-01'), (3, 'b', NULL), (4, 'bb', NULL);
DELETE FROM v2 WHERE id = 3;

CREATE TABLE v3 (id BIGINT, name STRING, seen TIMESTAMP) PARTITIONED BY (truncate(1, name), day(seen))
TBLPROPERTIES ('format-version' = '3', 'write.manifest.compression-codec' = 'uncompressed',
               'write.delete.mode' = 'merge-on-read');
INSERT INTO v3 VALUES (1, 'a', '2026-01-01'), (3, 'b', NULL), (4, 'bb', NULL);
ALTER TABLE v3 CREATE TAG first RETAIN 5 DAYS;
DELETE FROM v3 WHERE id = 3;
ALTER TABLE v3 WRITE ORDERED BY name DESC NULLS LAST;
ALTER TABLE v3 ADD COLUMN price DECIMAL(9, 2) DEFAULT 1.50;

CREATE VIEW recent AS SELECT id FROM v3 WHERE seen > '2026-01-01';

CREATE TABLE every_type (
  b BOOLEAN, i INT, l BIGINT NOT NULL, f FLOAT, d DOUBLE, n DECIMAL(20, 3), day DATE, t TIME,
  ts TIMESTAMP, tz TIMESTAMPTZ, ns TIMESTAMP_NS, s STRING, u UUID, x FIXED(2), y BINARY, v VARIANT,
  r STRUCT<a: INT, "b c": STRING>, items ARRAY<INT>, names MAP<STRING, INT>, pairs MAP<INT, STRING>)
TBLPROPERTIES ('format-version' = '3', 'write.format.default' = 'avro',
               'write.avro.compression-codec' = 'uncompressed');
INSERT INTO every_type VALUES
  (true, 1, 2, 3.5, 4.5, 5.125, '2026-01-02', '03:04:05', '2026-01-02 03:04:05',
   '2026-01-02 03:04:05Z', '2026-01-02 03:04:05.123456789', 'text',
   '00000000-0000-0000-0000-000000000001', X'0102', X'03', '{"a":[1]}', {'a': 1, 'b c': 'x'},
   [1, NULL], MAP {'k': 1}, MAP {1: 'v'});
ALTER TABLE every_type SET TBLPROPERTIES ('write.avro.compression-codec' = 'snappy');
INSERT INTO every_type (l) VALUES (1);
ALTER TABLE every_type SET TBLPROPERTIES ('write.avro.compression-codec' = 'zstd');
INSERT INTO every_type (l) VALUES (1);
ALTER TABLE every_type SET TBLPROPERTIES ('write.avro.compression-codec' = 'gzip');
INSERT INTO every_type (l) VALUES (1);
DELETE FROM every_type WHERE l = 1;
ALTER TABLE every_type ADD PARTITION FIELD bucket(4, u);
ALTER TABLE every_type ADD PARTITION FIELD truncate(10, i);
ALTER TABLE every_type ADD PARTITION FIELD truncate(1000, l);
ALTER TABLE every_type ADD PARTITION FIELD truncate(50, n);
ALTER TABLE every_type ADD PARTITION FIELD truncate(2, s);
ALTER TABLE every_type ADD PARTITION FIELD month(day);
ALTER TABLE every_type ADD PARTITION FIELD hour(ts);
ALTER TABLE every_type ADD PARTITION FIELD year(ns);
ALTER TABLE every_type ADD PARTITION FIELD d;
