CREATE TABLE early (a INT DEFAULT 1);
--error invalid argument: 3
CREATE TABLE t (id INT, note STRING NOT NULL DEFAULT 'it''s', day DATE DEFAULT DATE '2026-01-02')
TBLPROPERTIES ('format-version' = '3');
INSERT INTO t (id) VALUES (1);
INSERT INTO t VALUES (2, DEFAULT, NULL), (DEFAULT, 'x', DEFAULT);
SELECT * FROM t ORDER BY id;
--> 1 | it's | 2026-01-02
--> 2 | it's | null
--> null | x | 2026-01-02

-- Rows from before a column existed hold its first default, also when filtered by it.
ALTER TABLE t ADD COLUMN c INT DEFAULT 7;
ALTER TABLE t ALTER COLUMN c SET DEFAULT -8;
INSERT INTO t (id) VALUES (3);
ALTER TABLE t ALTER COLUMN c DROP DEFAULT;
SELECT count(*) FROM t WHERE c = 7;
--> 3
SELECT count(*) FROM t WHERE c IS NULL;
--> 0
SELECT c FROM t WHERE id = 3;
--> -8

CREATE TABLE points (id INT, p STRUCT<x: INT>) TBLPROPERTIES ('format-version' = '3');
INSERT INTO points VALUES (1, NULL), (2, {'x': 1});
ALTER TABLE points ADD COLUMN p.y DECIMAL(3, 1) DEFAULT 0.5;
INSERT INTO points VALUES (3, {'x': 2});
SELECT id, p.y FROM points ORDER BY id;
--> 1 | null
--> 2 | 0.5
--> 3 | 0.5

ALTER TABLE t ADD COLUMN seen TIMESTAMP DEFAULT now();
--error invalid argument: must be a constant
ALTER TABLE t ADD COLUMN n INT DEFAULT 'x';
--error invalid argument: 'n'
