CREATE TABLE t (id INT NOT NULL, x INT, note STRING, p STRUCT<a: FLOAT>, l ARRAY<STRUCT<a: INT>>,
                m MAP<STRING, STRUCT<a: INT>>);
INSERT INTO t VALUES (1, -5, 'old', {'a': 1.5}, [{'a': 1}], MAP {'k': {'a': 2}});

ALTER TABLE t ADD COLUMNS (first BIGINT COMMENT 'new' FIRST, p.b STRING FIRST, l.element.b INT);
ALTER TABLE t ADD COLUMN m.value.b INT AFTER a;
ALTER TABLE t ADD COLUMN IF NOT EXISTS x STRING;
ALTER TABLE t RENAME COLUMN p.a TO z;
ALTER TABLE t ALTER COLUMN p.z TYPE DOUBLE;
ALTER TABLE t ALTER COLUMN x TYPE BIGINT COMMENT 'wider';
ALTER TABLE t ALTER COLUMN x AFTER note;
ALTER TABLE t DROP COLUMN IF EXISTS absent, l.element.a;
DESCRIBE t;
--columns col_name | data_type | comment | nullable | default
--> first | bigint | new | true | null
--> id | int | null | false | null
--> note | string | null | true | null
--> x | bigint | wider | true | null
--> p | struct<b: string, z: double> | null | true | null
--> l | array<struct<b: int>> | null | true | null
--> m | map<string, struct<a: int, b: int>> | null | true | null
SELECT first, p.b, p.z, l::VARCHAR, m['k'].a FROM t;
--> null | null | 1.5 | [{'b': NULL}] | 2

-- Bounds written for the narrower type still hold.
SELECT x FROM t WHERE x < 0;
--> -5
SELECT readable_metrics.x.lower_bound FROM t.files;
--> -5

ALTER TABLE t DROP COLUMN note;
ALTER TABLE t ADD COLUMN note STRING;
SELECT note FROM t;
--> null

ALTER TABLE t ALTER COLUMN x TYPE INT;
--error invalid argument: x
ALTER TABLE t ALTER COLUMN x SET NOT NULL;
--error invalid argument: x
ALTER TABLE t ADD COLUMN must INT NOT NULL;
--error invalid argument: must
ALTER TABLE t DROP COLUMN nte;
--error not found: Did you mean 'note'?

ALTER TABLE t SET IDENTIFIER FIELDS id;
DESCRIBE EXTENDED t;
--~ # Identifier fields | id
ALTER TABLE t ALTER COLUMN id DROP NOT NULL;
--error invalid argument: id
ALTER TABLE t DROP IDENTIFIER FIELDS x;
--error invalid argument: not an identifier field
ALTER TABLE t DROP IDENTIFIER FIELDS id;
ALTER TABLE t ALTER COLUMN id DROP NOT NULL;
INSERT INTO t (x) VALUES (1);

-- Names are text, whatever they look like.
CREATE TABLE odd (`a.b` INT, "1st col" STRING, pos INT, file_path STRING, "x'); --" INT)
PARTITIONED BY (`1st col`);
INSERT INTO odd VALUES (1, 'a/b c%', 2, 'f', 3);
SELECT * FROM odd WHERE "a.b" = 1 AND `1st col` = 'a/b c%';
--columns a.b | 1st col | pos | file_path | x'); --
--> 1 | a/b c% | 2 | f | 3

-- After a replacement the partitioning still means the same column.
CREATE TABLE r (a INT, b STRING) PARTITIONED BY (b);
CREATE OR REPLACE TABLE r PARTITIONED BY (b) AS SELECT 'x' AS b, 1 AS z;
SELECT z, _partition.b, map_keys(value_counts)::VARCHAR FROM r, r.files WHERE b = 'x';
--> 1 | x | [2, 3]
