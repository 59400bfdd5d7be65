CREATE TABLE t (a INT, b INT);
INSERT INTO t VALUES (1, 2);
SELECT snapshot_id FROM t.snapshots;
--let first
SELECT committed_at FROM t.snapshots;
--let then
ALTER TABLE t CREATE TAG v1;
ALTER TABLE t CREATE BRANCH `audit-1`;
ALTER TABLE t RENAME COLUMN b TO c;
INSERT INTO t VALUES (3, 4);
SELECT snapshot_id FROM t.refs WHERE name = 'main';
--let second

-- A snapshot or a tag has the schema of its time, and a branch has the current one.
SELECT * FROM t VERSION AS OF ${first} WHERE b = 2;
--columns a | b
--> 1 | 2
SELECT x.b FROM t FOR SYSTEM_VERSION AS OF 'v1' AS x;
--> 2
SELECT b FROM t.tag_v1;
--> 2
SELECT * FROM default.t.`branch_audit-1`;
--columns a | c
--> 1 | 2
SELECT t.b FROM t TIMESTAMP AS OF '${then}';
--> 2
SELECT count(*) FROM t FOR SYSTEM_TIME AS OF now() + INTERVAL 1 HOUR later;
--> 2
SELECT count(*) FROM t TIMESTAMP AS OF 99999999999;
--> 2
SELECT count(*) FROM t VERSION AS OF (SELECT snapshot_id FROM t.snapshots WHERE parent_id IS NULL);
--> 1
SELECT a FROM t EXCEPT SELECT a FROM t VERSION AS OF '${first}';
--> 3
SELECT count(*) FROM t.files VERSION AS OF ${first};
--> 1

SELECT * FROM t TIMESTAMP AS OF TIMESTAMPTZ '${then}' - INTERVAL 1 MICROSECOND;
--error not found: line 1
SELECT * FROM t VERSION AS OF 123;
--error not found: 123
SELECT * FROM t VERSION AS OF 'v2';
--error not found: v2
SELECT * FROM t.branch_v1;
--error not found: no branch 'v1'
SELECT * FROM t.tag_v1 VERSION AS OF 'v1';
--error invalid argument: cannot go together
SELECT * FROM t TIMESTAMP AS OF 'yesterday noon';
--error invalid argument: column 33
SELECT * FROM t TIMESTAMP AS OF NULL;
--error invalid argument: null

CALL system.ancestors_of('t');
--columns snapshot_id | timestamp
--~ ${first} |
--~ ${second} |
CALL system.rollback_to_snapshot('t', ${first});
--columns previous_snapshot_id | current_snapshot_id
--> ${second} | ${first}
SELECT * FROM t;
--> 1 | 2

-- Time follows what was current, not what descends from what.
SELECT made_current_at FROM t.history WHERE snapshot_id = ${second};
--let meanwhile
SELECT count(*) FROM t TIMESTAMP AS OF '${meanwhile}';
--> 2
CALL system.rollback_to_snapshot('t', ${second});
--error invalid argument: ancestor
CALL default.system.set_current_snapshot(snapshot_id => ${second}, table => 'default.t');
--> ${first} | ${second}
CALL system.rollback_to_timestamp('t', TIMESTAMPTZ '${then}' + INTERVAL 1 MILLISECOND);
--> ${second} | ${first}
CALL system.set_current_snapshot('t', ref => 'v1');
--> ${first} | ${first}
