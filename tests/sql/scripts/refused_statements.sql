CREATE TABLE t AS SELECT 1 AS id;
EXPLAIN ANALYZE INSERT INTO t VALUES (2);
--error unsupported: EXPLAIN
EXPLAIN ANALYZE DELETE FROM t;
--error unsupported: EXPLAIN
DELETE FROM t WHERE id = 1 RETURNING id;
--error invalid argument: RETURNING
DELETE FROM t LIMIT 0;
--error invalid argument: syntax error
DELETE FROM t VERSION AS OF 1;
--error invalid argument: syntax error
DELETE FROM t WHERE;
--error invalid argument: expected an expression
TRUNCATE TABLE t PARTITION (id = 2);
--error invalid argument: syntax error
DELETE FROM t.snapshots;
--error invalid argument: part of a table
WITH t AS (SELECT 2 AS id) DELETE FROM t;
--error invalid argument: a WITH query cannot be changed
CREATE VIEW v AS FROM t;
UPDATE v SET id = 2;
--error invalid argument: is a view
SELECT * FROM t;
--> 1
