CREATE TABLE t (b BOOLEAN, f FLOAT, small DECIMAL(9, 2), big DECIMAL(30, 2), d DATE, tm TIME,
                z TIMESTAMPTZ, s STRING, u UUID, bin BINARY, p STRUCT<q: STRUCT<x: INT>>);
INSERT INTO t VALUES (false, 0.1, -3, -3e20, '1969-12-31', '01:00', '2020-01-01', '',
                      '10000000-0000-0000-0000-0000000000ff', X'005c', {'q': {'x': 1}});
INSERT INTO t VALUES (true, 0.7, 2.56, 2e20, '2026-01-01', '23:00', '2026-01-01', 'NaN "é"',
                      'f0000000-0000-0000-0000-000000000001', X'ff41', {'q': {'x': 2}});

SELECT b FROM t WHERE NOT b AND f = 0.1::FLOAT AND small < 0 AND big < -1 AND d = '1969-12-31'
  AND tm < '02:00' AND z < '2021-01-01' AND s = '' AND bin = X'005c' AND p.q.X = 1
  AND u = '10000000-0000-0000-0000-0000000000ff';
--> false
SELECT b FROM t WHERE b AND f = 0.7::FLOAT AND small = 2.56 AND big > 100000000000000000000
  AND s = 'NaN "é"' AND bin = X'ff41' AND u = 'f0000000-0000-0000-0000-000000000001';
--> true
-- UUIDs are ordered as unsigned bytes.
SELECT b FROM t WHERE u > '80000000-0000-0000-0000-000000000000';
--> true

EXPLAIN FROM t WHERE b;
--~ files: 1 read, 1 skipped
EXPLAIN FROM t WHERE f < 0.5;
--~ files: 1 read, 1 skipped
EXPLAIN FROM t WHERE small < 0;
--~ files: 1 read, 1 skipped
EXPLAIN FROM t WHERE big < 0;
--~ files: 1 read, 1 skipped
EXPLAIN FROM t WHERE d < '1970-01-01';
--~ files: 1 read, 1 skipped
EXPLAIN FROM t WHERE tm > '12:00';
--~ files: 1 read, 1 skipped
EXPLAIN FROM t WHERE z > '2025-01-01';
--~ files: 1 read, 1 skipped
EXPLAIN FROM t WHERE s = 'NaN "é"';
--~ files: 1 read, 1 skipped
EXPLAIN FROM t WHERE u > '80000000-0000-0000-0000-000000000000';
--~ files: 1 read, 1 skipped
EXPLAIN FROM t WHERE bin = X'ff41';
--~ files: 1 read, 1 skipped
EXPLAIN FROM t WHERE p.q.x = 2;
--~ files: 1 read, 1 skipped
