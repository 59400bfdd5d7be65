-- What counts as a read in a serializable transaction.
--connection reader
CREATE TABLE log (n INT);
CREATE TABLE t (id INT, region STRING) PARTITIONED BY (region);

-- An empty table.
BEGIN;
SELECT * FROM t;
INSERT INTO log VALUES (1);
--connection rival
INSERT INTO t VALUES (1, 'eu');
--connection reader
COMMIT;
--error conflict: was committed meanwhile

-- A count, which opens no file.
BEGIN;
SELECT count(*) FROM t;
--> 1
INSERT INTO log VALUES (1);
--connection rival
INSERT INTO t VALUES (2, 'eu');
--connection reader
COMMIT;
--error conflict: was committed meanwhile

-- Rows that were looked for and not found.
BEGIN;
SELECT * FROM t WHERE region = 'us';
INSERT INTO log VALUES (1);
--connection rival
INSERT INTO t VALUES (3, 'us');
--connection reader
COMMIT;
--error conflict: was committed meanwhile

-- A metadata table, a change feed, a procedure and a view.
BEGIN;
SELECT count(*) FROM t.files;
--> 3
INSERT INTO log VALUES (1);
--connection rival
DELETE FROM t WHERE id = 3;
--connection reader
COMMIT;
--error conflict: was committed meanwhile

BEGIN;
SELECT count(*) FROM t.changes;
--> 4
INSERT INTO log VALUES (1);
--connection rival
INSERT INTO t VALUES (3, 'us');
--connection reader
COMMIT;
--error conflict: was committed meanwhile

BEGIN;
CALL system.ancestors_of('t');
--let head
INSERT INTO log VALUES (1);
--connection rival
DELETE FROM t WHERE id = 3;
--connection reader
COMMIT;
--error conflict: was committed meanwhile
CREATE VIEW europe AS FROM t WHERE region = 'eu';

BEGIN;
SELECT max(id) FROM europe;
--> 2
INSERT INTO log VALUES (1);
--connection rival
DELETE FROM t WHERE id = 2;
--connection reader
COMMIT;
--error conflict: was committed meanwhile

-- Statements that found nothing to change.
BEGIN;
DELETE FROM t WHERE id = 5;
INSERT INTO log VALUES (1);
--connection rival
INSERT INTO t VALUES (5, 'eu');
--connection reader
COMMIT;
--error conflict: was committed meanwhile

BEGIN;
UPDATE t SET id = 0 WHERE id % 10 = 6;
INSERT INTO log VALUES (1);
--connection rival
INSERT INTO t VALUES (6, 'eu');
--connection reader
COMMIT;
--error conflict: was committed meanwhile

-- The source of a MERGE.
BEGIN;
MERGE INTO log USING t ON n = id WHEN NOT MATCHED THEN INSERT VALUES (id);
INSERT INTO log VALUES (1);
--connection rival
INSERT INTO t VALUES (7, 'eu');
--connection reader
COMMIT;
--error conflict: was committed meanwhile
SELECT count(*) FROM log;
--> 0

-- Changes that cannot match what was read are no conflict.
BEGIN;
SELECT count(*) FROM europe;
--> 4
INSERT INTO log VALUES (1);
--connection rival
INSERT INTO t VALUES (8, 'us');
--connection reader
COMMIT;

BEGIN;
WITH s AS (SELECT id + 10 AS id FROM t WHERE id = 1)
MERGE INTO t USING s ON t.id = s.id WHEN NOT MATCHED THEN INSERT VALUES (id, 'eu');
INSERT INTO log VALUES (1);
--connection rival
MERGE INTO t USING (VALUES (8)) s(id) ON t.id = s.id WHEN MATCHED THEN DELETE;
--connection reader
COMMIT;
SELECT list(id ORDER BY id) FROM t;
--> [1, 5, 6, 7, 11]
