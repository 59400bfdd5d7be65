CREATE TABLE events (id INT, ts TIMESTAMP, kind STRING) PARTITIONED BY (days(ts));
INSERT INTO events SELECT range, TIMESTAMP '2026-05-01' + INTERVAL (range * 8) HOURS, 'k' || range % 2
FROM range(12);

-- Files that match whole are dropped, and none is written.
DELETE FROM events WHERE ts >= '2026-05-01 00:00:00' and ts < '2026-05-02 00:00:00';
--status Deleted 3 rows from default.events
SELECT operation, summary['deleted-data-files'], summary['added-data-files']
FROM events.snapshots ORDER BY committed_at DESC LIMIT 1;
--> delete | 1 | null

-- Only the file with a match is rewritten.
DELETE FROM default.events WHERE default.events.id % 100 = 4;
--status Deleted 1 row from default.events
SELECT summary['deleted-data-files'], summary['added-records']
FROM events.snapshots ORDER BY committed_at DESC LIMIT 1;
--> 1 | 2
DELETE FROM events WHERE id = 4;
--status Deleted 0 rows from default.events
DELETE FROM events WHERE 1 = 0;
SELECT count(*) FROM events.snapshots;
--> 3

CREATE TABLE returned AS SELECT * FROM (VALUES (5), (5), (7)) v(id);
DELETE FROM events AS e WHERE EXISTS (SELECT id FROM returned WHERE e.id = id);
--status Deleted 2 rows from default.events
DELETE FROM events WHERE ts < (SELECT min(ts) FROM events WHERE id > 5);
WITH last AS (SELECT max(id) AS id FROM events) DELETE FROM events WHERE id IN (FROM last);
DELETE FROM events WHERE _pos = 0 AND id = 9;
SELECT list(id ORDER BY id) FROM events;
--> [6, 8, 10]

EXPLAIN DELETE FROM events WHERE ts >= '2026-05-04' AND id % 2 = 0;
--~ files: 1 read, 1 skipped
DELETE FROM events WHERE knid = 'k0';
--error not found: no column 'knid'
--error-has kind
DELETE FROM events WHERE id = 6 OR error('halfway');
--error invalid argument: halfway
TRUNCATE TABLE events;
--status Deleted 3 rows from default.events
SELECT count(*) FROM events;
--> 0

-- A row for which the condition is null stays, and NaN is greater than every number.
CREATE TABLE t (x INT, f DOUBLE, flag BOOLEAN);
INSERT INTO t VALUES (7, 'NaN', true), (NULL, NULL, NULL);
DELETE FROM t WHERE x != 7;
DELETE FROM t WHERE NOT (x = 7);
DELETE FROM t WHERE x NOT IN (7, 8);
DELETE FROM t WHERE x NOT IN (1, NULL);
DELETE FROM t WHERE x NOT BETWEEN 1 AND 9;
DELETE FROM t WHERE NOT flag;
DELETE FROM t WHERE f <> 'NaN' OR f < 1;
SELECT count(*) FROM t;
--> 2
DELETE FROM t WHERE f > 1e300;
SELECT * FROM t;
--> null | null | null

-- Without metrics nothing is known about nulls.
CREATE TABLE bare (x INT) TBLPROPERTIES ('write.metadata.metrics.default' = 'none');
INSERT INTO bare VALUES (7), (NULL);
DELETE FROM bare WHERE x >= 0;
SELECT * FROM bare;
--> null

-- Text without an offset is in the session's zone.
CREATE TABLE instants AS SELECT TIMESTAMPTZ '2026-01-01 23:30:00Z' AS ts;
SET TimeZone = 'Asia/Tokyo';
DELETE FROM instants WHERE ts < '2026-01-02';
--status Deleted 0 rows from default.instants
DELETE FROM instants WHERE ts >= '2026-01-02';
--status Deleted 1 row from default.instants
