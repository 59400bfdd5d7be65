CREATE TABLE t AS SELECT 1 AS id;
SELECT snapshot_id FROM t.snapshots;
--let first
ALTER TABLE t CREATE BRANCH work RETAIN 30 DAYS WITH SNAPSHOT RETENTION 3 SNAPSHOTS 2 HOURS;
--status Created branch work of default.t
ALTER TABLE t CREATE TAG IF NOT EXISTS start AS OF VERSION ${first} RETAIN 5 MINUTES;
SELECT * FROM t.refs WHERE name != 'main' ORDER BY name;
--> start | TAG | ${first} | 300000 | null | null
--> work | BRANCH | ${first} | 2592000000 | 3 | 7200000
ALTER TABLE t CREATE BRANCH work;
--error already exists: work
ALTER TABLE t CREATE BRANCH IF NOT EXISTS work;
ALTER TABLE t REPLACE TAG absent AS OF VERSION ${first};
--error not found: absent

INSERT INTO t.branch_work VALUES (2);
--status Inserted 1 row into default.t, branch work
INSERT INTO t.branch_wrok VALUES (2);
--error not found: Did you mean 'work'?
INSERT INTO t.tag_start VALUES (2);
--error invalid argument: cannot be written to
SELECT (SELECT count(*) FROM t), count(*) FROM t VERSION AS OF 'work';
--> 1 | 2
SELECT snapshot_id FROM t.refs WHERE name = 'work';
--let second
CALL system.fast_forward('t', 'main', 'work');
--columns branch_updated | previous_ref | updated_ref
--> main | ${first} | ${second}
ALTER TABLE t CREATE OR REPLACE TAG start;
SELECT count(*) FROM t.tag_start;
--> 2

INSERT INTO t.branch_work VALUES (3);
INSERT INTO t VALUES (4);
CALL system.fast_forward('t', 'main', 'work');
--error invalid argument: work
SELECT snapshot_id FROM t.refs WHERE name = 'work';
--let third
CALL system.cherrypick_snapshot('t', ${third});
--columns source_snapshot_id | current_snapshot_id
--~ ${third} |
SELECT sum(id) FROM t;
--> 10

ALTER TABLE t DROP BRANCH work;
ALTER TABLE t DROP BRANCH IF EXISTS work;
ALTER TABLE t DROP TAG start;
ALTER TABLE t DROP TAG start;
--error not found: start
SELECT name FROM t.refs;
--> main
