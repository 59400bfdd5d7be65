-- Truncation rounds down.
CREATE TABLE cut (x INT, d DECIMAL(9, 2)) PARTITIONED BY (truncate(10, x), truncate(50, d));
INSERT INTO cut VALUES (-1, -0.01), (-10, -0.01), (-11, -0.01);
SELECT x, _partition.x_trunc, _partition.d_trunc FROM cut ORDER BY x DESC;
--> -1 | -10 | -0.50
--> -10 | -10 | -0.50
--> -11 | -20 | -0.50
SELECT x FROM cut WHERE x = -1;
--> -1

-- The partition of the least int would be below the least int.
INSERT INTO cut VALUES (-2147483648, 0);
--error invalid argument: x
SELECT count(*) FROM cut WHERE x < 0;
--> 3

-- Times before 1970 round down too.
CREATE TABLE old (a TIMESTAMP, b TIMESTAMP, c TIMESTAMP, d TIMESTAMP)
PARTITIONED BY (years(a), months(b), days(c), hours(d));
INSERT INTO old SELECT t, t, t, t FROM (VALUES ('1969-12-31 23:59:59.999999'), ('1969-12-31')) v(t);
SELECT partition.* FROM old.partitions ORDER BY 4;
--> -1 | -1 | 1969-12-31 | -24
--> -1 | -1 | 1969-12-31 | -1
SELECT count(*) FROM old WHERE a < '1970-01-01' AND d >= '1969-12-31 23:00';
--> 1

-- Partitions are in UTC whatever the session's zone is.
SELECT current_setting('TimeZone');
--> UTC
CREATE TABLE zoned (ts TIMESTAMPTZ) PARTITIONED BY (day(ts));
SET TimeZone = 'Asia/Kolkata';
INSERT INTO zoned VALUES ('2024-03-01 01:00');
SELECT _partition.ts_day, hour(ts) FROM zoned WHERE ts = '2024-03-01 01:00:00+05:30';
--> 2024-02-29 | 1
SET spark.sql.session.timeZone = America/New_York;
SELECT hour(ts) FROM zoned WHERE ts = '2024-03-01 01:00:00+05:30';
--> 14
RESET TimeZone;
SELECT hour(ts) FROM zoned;
--> 19

-- A prefix longer than the width says nothing about a partition.
CREATE TABLE words (s STRING) PARTITIONED BY (truncate(2, s));
INSERT INTO words VALUES ('abc'), ('abx');
SELECT s FROM words WHERE s NOT LIKE 'abc%';
--> abx
SELECT s FROM words WHERE s LIKE 'abc%';
--> abc
