CREATE TABLE t (id INT, p STRUCT<x: INT>);
INSERT INTO t VALUES (1, {'x': 1});

-- It takes both the setting and the table's consent.
SET spark.sql.iceberg.merge-schema = true;
INSERT INTO t BY NAME SELECT 2 AS id, 'a' AS note;
--error not found: 'note'
ALTER TABLE t SET TBLPROPERTIES ('write.spark.accept-any-schema' = 'true');
RESET merge_schema;
INSERT INTO t BY NAME SELECT 2 AS id, 'a' AS note;
--error not found: 'note'

SET merge_schema = true;
INSERT INTO t BY NAME SELECT 5000000000 AS ID, 'a' AS note, {'y': 2.5::DOUBLE} AS p;
INSERT INTO t (id, flag) VALUES (3, true);
SELECT id, p.x, p.y, note, flag FROM t ORDER BY id;
--> 1 | 1 | null | null | null
--> 3 | null | null | null | true
--> 5000000000 | null | 2.5 | a | null

-- A write that fails adds no column.
INSERT INTO t BY NAME SELECT 'x' || range AS id, 1 AS lost FROM range(1);
--error invalid argument: 'id'
SELECT lost FROM t;
--error not found: 'lost'
SET merge_schema = perhaps;
--error invalid argument: perhaps
