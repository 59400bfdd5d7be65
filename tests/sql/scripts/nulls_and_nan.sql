-- Bounds leave NaN out, and SQL puts it above every number.
CREATE TABLE floats (d DOUBLE);
INSERT INTO floats VALUES (2.0), ('NaN');
INSERT INTO floats VALUES ('-0.0');
INSERT INTO floats VALUES (0.0);
SELECT count(*) FROM floats WHERE d != 2.0;
--> 3
SELECT count(*) FROM floats WHERE isnan(d);
--> 1
SELECT count(*) FROM floats WHERE d > 5;
--> 1
SELECT count(*) FROM floats WHERE d >= 'Infinity';
--> 1
SELECT count(*) FROM floats WHERE d = 'NaN';
--> 1
SELECT count(*) FROM floats WHERE d < 'NaN';
--> 3
SELECT count(*) FROM floats WHERE d IN (2, 'NaN');
--> 2
EXPLAIN FROM floats WHERE d > 5;
--~ files: 1 read, 2 skipped

-- The two zeros are equal.
SELECT count(*) FROM floats WHERE d = 0;
--> 2
SELECT count(*) FROM floats WHERE d >= 0 AND d <= '-0.0';
--> 2

-- A comparison with null is not true, under any number of NOTs.
CREATE TABLE t (x INT);
INSERT INTO t VALUES (1), (3), (NULL);
SELECT x FROM t WHERE x NOT IN (1, 2);
--> 3
SELECT x FROM t WHERE NOT (NOT (x != 1));
--> 3
SELECT x FROM t WHERE x NOT IN (1, NULL);
SELECT x FROM t WHERE x IN (3, NULL);
--> 3
SELECT x FROM t WHERE x IS DISTINCT FROM 1 ORDER BY x;
--> 3
--> null
SELECT x FROM t WHERE x IS NOT DISTINCT FROM NULL;
--> null

-- Keeping the rows where a test is not true keeps the nulls, with or without statistics.
CREATE TABLE sevens (x INT) TBLPROPERTIES ('write.metadata.metrics.default' = 'none');
INSERT INTO sevens VALUES (7), (NULL);
INSERT OVERWRITE sevens SELECT * FROM sevens WHERE (x >= 0) IS NOT TRUE;
SELECT x FROM sevens WHERE x IS NULL;
--> null

-- A required field is null where its struct is.
CREATE TABLE points (id INT, p STRUCT<x: INT NOT NULL>);
INSERT INTO points VALUES (1, NULL), (2, {'x': 5});
SELECT id FROM points WHERE p.x IS NULL;
--> 1
