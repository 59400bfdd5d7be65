CREATE TABLE t TBLPROPERTIES ('write.wap.enabled' = 'true') AS FROM (VALUES (1, 'a'), (2, 'b')) v(id, val);
ALTER TABLE t CREATE BRANCH audit;
ALTER TABLE t CREATE TAG start;
INSERT INTO t VALUES (9, 'main');

UPDATE t.branch_audit AS t1 SET val = 'c';
--status Updated 2 rows in default.t, branch audit
DELETE FROM default.t.branch_audit WHERE id = 2;
MERGE INTO t.branch_audit b USING t ON b.id = t.id WHEN NOT MATCHED AND id > 5 THEN INSERT *;
SELECT * FROM t.branch_audit ORDER BY id;
--> 1 | c
--> 9 | main
DELETE FROM t.tag_start;
--error invalid argument: cannot be written to
DELETE FROM t.branch_absent;
--error not found: no branch 'absent'

SET spark.wap.branch = trial;
UPDATE t SET id = id + 10 WHERE id < 5;
DELETE FROM t WHERE id % 10 = 1;
SELECT list(id ORDER BY id) FROM t;
--> [9, 12]
RESET spark.wap.branch;

SET spark.wap.id = staged;
UPDATE t SET val = 'staged';
RESET spark.wap.id;
SELECT list(val ORDER BY id) FROM t;
--> [a, b, main]
CALL system.publish_changes('t', 'staged');
--let published
SELECT DISTINCT val FROM t;
--> staged

-- Two branches that change at once both commit, with a sequence number each.
BEGIN;
DELETE FROM t.branch_audit WHERE id = 1;
--connection rival
DELETE FROM t.branch_trial WHERE id = 9;
--connection
COMMIT;
SELECT (SELECT list(id) FROM t.branch_audit), (SELECT list(id) FROM t.branch_trial);
--> [9] | [12]
