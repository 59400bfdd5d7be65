CREATE TABLE t (id INT NOT NULL, price DECIMAL(4, 2), seen TIMESTAMP, code FIXED(2), tags ARRAY<INT>,
                p STRUCT<x: INT NOT NULL, y: INT>);
INSERT INTO t (id) VALUES (1), (NULL);
--error invalid argument: 'id'
INSERT INTO t (price) VALUES (1);
--error invalid argument: 'id'
INSERT INTO t (id) VALUES (1),
  (3000000000);
--error invalid argument: does not fit the column 'id'
--error-has at line 2, column 4
INSERT INTO t (id, price) SELECT 1, range FROM range(200);
--error invalid argument: does not fit the column 'price'
INSERT INTO t (id, seen) SELECT 1, 'day ' || range FROM range(2);
--error invalid argument: does not fit the column 'seen'
INSERT INTO t (id, seen) VALUES (1, 'infinity');
--error invalid argument: 'seen' cannot hold an infinite
INSERT INTO t (id, seen) VALUES (1, TIMESTAMP_NS '2026-01-01 00:00:00.000000001');
--error invalid argument: 'seen'
--error-has nanoseconds
INSERT INTO t (id, code) VALUES (1, X'010203');
--error invalid argument: 'code'
INSERT INTO t (id, tags) VALUES (1, ['1', 'x']);
--error invalid argument: 'tags'
INSERT INTO t (id, p) VALUES (1, {'x': 'one'});
--error invalid argument: 'p'
INSERT INTO t (id, p) VALUES (1, {'y': 1});
--error invalid argument: p.x

-- DuckDB's own cast would drop the field.
INSERT INTO t (id, p) VALUES (1, {'x': 1, 'z': 2});
--error not found: 'z'
INSERT INTO t VALUES (1, 2);
--error invalid argument: expected 6 values in a row but found 2
INSERT INTO t (id, prise) VALUES (1, 2);
--error not found: Did you mean 'price'?
INSERT INTO t BY NAME SELECT 1 AS id, 2 AS extra;
--error not found: 'extra'

-- A failure late in a stream looks like its end.
INSERT INTO t (id) SELECT CASE WHEN range < 900000 THEN range ELSE error('too late') END
FROM range(1000000);
--error invalid argument: too late
CREATE TABLE u AS SELECT CASE WHEN range < 900000 THEN range ELSE error('too late') END AS id
FROM range(1000000);
--error invalid argument: too late

SELECT count(*) FROM t.snapshots;
--> 0
SHOW TABLES;
--> default | t | false

-- One row's type does not spoil another's.
CREATE TABLE exact (n BIGINT, s STRING);
INSERT INTO exact VALUES (9007199254740993, 1), (1e0, 'a');
SELECT * FROM exact ORDER BY n;
--> 1 | a
--> 9007199254740993 | 1
