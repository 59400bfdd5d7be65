CREATE TABLE t AS SELECT 1 AS id;
DELETE FROM t;
--error unsupported: DELETE
WITH one AS (SELECT 1) UPDATE t SET id = 2;
--error unsupported: UPDATE
MERGE INTO t USING t s ON true WHEN MATCHED THEN DELETE;
--error unsupported: MERGE
TRUNCATE TABLE t;
--error unsupported: TRUNCATE
BEGIN;
--error unsupported: BEGIN
EXPLAIN ANALYZE INSERT INTO t VALUES (2);
--error unsupported: EXPLAIN
SELECT * FROM t;
--> 1
