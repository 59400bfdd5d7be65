CREATE TABLE t AS SELECT 1 AS id;
SET spark.wap.id = 'load-1';
INSERT INTO t VALUES (2);
--error invalid argument: write.wap.enabled
ALTER TABLE t SET TBLPROPERTIES ('write.wap.enabled' = 'true');
INSERT INTO t VALUES (2);
--status Inserted 1 row into default.t, staged as load-1
SELECT count(*) FROM t;
--> 1
SELECT snapshot_id FROM t.snapshots WHERE summary['wap.id'] = 'load-1';
--let staged
CALL system.publish_changes('t', 'load-1');
--~ ${staged} |
SELECT count(*) FROM t;
--> 2

SET spark.wap.branch = audit-branch;
SET;
--> spark.wap.branch | audit-branch
--> spark.wap.id | load-1
INSERT INTO t VALUES (3);
--error invalid argument: cannot go together
RESET spark.wap.id;
INSERT INTO t VALUES (3);
SELECT count(*) FROM t;
--> 3

--connection reader
SELECT count(*) FROM t;
--> 2
CALL system.fast_forward(table => 't', branch => 'main', to => 'audit-branch');
--~ main |
SELECT count(*) FROM t;
--> 3
