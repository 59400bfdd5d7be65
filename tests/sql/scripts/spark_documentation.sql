-- Statements in the forms that Iceberg's Spark documentation shows, the catalog's name included.
CREATE NAMESPACE db;
CREATE TABLE default.db.table (
    id bigint NOT NULL COMMENT 'the key', data string NOT NULL, catalog string, ts timestamp, ratio float)
USING iceberg PARTITIONED BY (bucket(16, id), days(ts));
INSERT INTO default.db.table VALUES (1, 'a', 'c', date('2024-04-04'), 1.0);
SELECT snapshot_id FROM default.db.table.snapshots;
--let first

CREATE TABLE default.db.copy USING iceberg PARTITIONED BY (catalog) TBLPROPERTIES ('key'='value')
AS SELECT * FROM default.db.table;
REPLACE TABLE default.db.copy USING iceberg AS SELECT id FROM db.table;
ALTER TABLE default.db.copy RENAME TO default.db.renamed;
ALTER TABLE default.db.renamed SET TBLPROPERTIES ('comment' = 'A copy.');
ALTER TABLE default.db.renamed UNSET TBLPROPERTIES ('comment');
DROP TABLE default.db.renamed PURGE;

ALTER TABLE db.table ADD COLUMNS (note string comment 'free text');
ALTER TABLE db.table ADD COLUMN point struct<x: double, y: double>;
ALTER TABLE db.table ADD COLUMN point.z double FIRST;
ALTER TABLE db.table ADD COLUMN points array<struct<x: double, y: double>> AFTER id;
ALTER TABLE db.table ADD COLUMN points.element.z double;
ALTER TABLE db.table ADD COLUMN places map<struct<x: int>, struct<a: int>>;
ALTER TABLE db.table ADD COLUMN places.value.b int;
ALTER TABLE db.table RENAME COLUMN point.x TO latitude;
ALTER TABLE db.table ALTER COLUMN ratio TYPE double COMMENT 'a share';
ALTER TABLE db.table ALTER COLUMN point.z AFTER y;
ALTER TABLE db.table DROP COLUMN point.y;
ALTER TABLE db.table SET IDENTIFIER FIELDS id, data;
ALTER TABLE db.table DROP IDENTIFIER FIELDS id, data;
ALTER TABLE db.table ALTER COLUMN id DROP NOT NULL;
DESCRIBE db.table;
--~ point | struct<latitude: double, z: double>
--~ ratio | double | a share

ALTER TABLE db.table ADD PARTITION FIELD catalog;
ALTER TABLE db.table ADD PARTITION FIELD truncate(4, data);
ALTER TABLE db.table DROP PARTITION FIELD bucket(16, id);
ALTER TABLE db.table ADD PARTITION FIELD bucket(8, id) AS shard;
ALTER TABLE db.table DROP PARTITION FIELD shard;
ALTER TABLE db.table REPLACE PARTITION FIELD ts_day WITH year(ts) AS year_of_ts;
ALTER TABLE db.table WRITE ORDERED BY catalog ASC NULLS LAST, id DESC NULLS FIRST;
ALTER TABLE db.table WRITE UNORDERED;
ALTER TABLE db.table WRITE DISTRIBUTED BY PARTITION LOCALLY ORDERED BY catalog, id;
DESCRIBE EXTENDED db.table;
--~ # Partitioned by | catalog, truncate(4, data), year(ts)
--~ # Ordered by | catalog ASC NULLS FIRST, id ASC NULLS FIRST

ALTER TABLE db.table CREATE BRANCH `audit-branch` AS OF VERSION ${first} RETAIN 30 DAYS
WITH SNAPSHOT RETENTION 3 SNAPSHOTS 2 DAYS;
ALTER TABLE db.table CREATE BRANCH IF NOT EXISTS `audit-branch`;
ALTER TABLE db.table REPLACE BRANCH `audit-branch` AS OF VERSION ${first} RETAIN 60 DAYS;
ALTER TABLE db.table CREATE OR REPLACE TAG `EOW-01` AS OF VERSION ${first} RETAIN 7 DAYS;
ALTER TABLE db.table SET TBLPROPERTIES ('write.wap.enabled'='true');
SET spark.wap.branch = audit-branch;
INSERT INTO db.table (id, data) VALUES (2, 'b');
RESET spark.wap.branch;
SELECT count(*) FROM default.db.table.`branch_audit-branch`;
--> 2
CALL default.system.fast_forward('default.db.table', 'main', 'audit-branch');
--~ main | ${first}
SELECT count(*) FROM db.table FOR SYSTEM_VERSION AS OF 'EOW-01';
--> 1
SELECT count(*) FROM db.table.partitions VERSION AS OF ${first};
--> 1
SELECT count(*) FROM db.table.manifests TIMESTAMP AS OF '2999-01-01 08:00:00';
--> 2
SELECT s.operation, h.is_current_ancestor, s.summary['added-records']
FROM default.db.table.history h JOIN default.db.table.snapshots s ON h.snapshot_id = s.snapshot_id
ORDER BY made_current_at;
--> append | true | 1
--> append | true | 1
ALTER TABLE db.table DROP BRANCH `audit-branch`;
ALTER TABLE db.table DROP TAG `EOW-01`;

CREATE VIEW db.keys (ID COMMENT 'The key') COMMENT 'Keys alone'
  TBLPROPERTIES ('location' = '${folder}/keys') AS SELECT id FROM db.table;
SHOW VIEWS IN default.db;
--> db | keys | false
SELECT sum(ID) FROM db.keys;
--> 3
