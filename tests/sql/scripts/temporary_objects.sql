CREATE TABLE t AS SELECT range AS id FROM range(3);
CREATE TEMP TABLE t AS SELECT id * 10 AS id FROM t WHERE id > 0;
INSERT INTO t SELECT max(id) FROM default.t;
SELECT id FROM t ORDER BY id;
--> 2
--> 10
--> 20
DROP TABLE t;
SELECT sum(id) FROM t;
--> 3

SET VARIABLE top = (SELECT max(id) FROM t);
CREATE MACRO twice(x) AS x * 2;
SELECT twice(id) FROM t WHERE id = getvariable('top');
--> 4

CREATE TEMP VIEW v AS SELECT * FROM t;
--error unsupported: CREATE VIEW
SELECT * FROM bergy_scan(1);
--error invalid argument: not for use
