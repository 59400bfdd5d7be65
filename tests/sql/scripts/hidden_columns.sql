CREATE TABLE t (id INT, city STRING) PARTITIONED BY (city) TBLPROPERTIES ('format-version' = '3');
INSERT INTO t VALUES (10, 'ams'), (11, 'ams');
CREATE TABLE u AS SELECT 11 AS id, 'mine' AS _file;

SELECT id, _pos, _spec_id, _partition.city, _row_id, _last_updated_sequence_number FROM t ORDER BY id;
--> 10 | 0 | 0 | ams | 0 | 1
--> 11 | 1 | 0 | ams | 1 | 1
SELECT count(*) FROM t JOIN t.files f ON t._file = f.file_path;
--> 2

-- They show only where they are named.
SELECT *, _pos FROM t WHERE _pos = 1;
--columns id | city | _pos
--> 11 | ams | 1
SELECT t.* EXCLUDE (city), u.* FROM t JOIN u USING (id) WHERE t._pos = 1;
--columns id | id | _file
--> 11 | 11 | mine
SELECT * EXCLUDE city FROM t WHERE _pos = 1;
--> 11
SELECT COLUMNS(*) FROM t WHERE _pos = 1;
--> 11 | ams
FROM t WHERE _pos = 0;
--> 10 | ams
SELECT * FROM (SELECT id, _pos FROM t) WHERE _pos = 0;
--> 10 | 0
SELECT * FROM t WHERE _pos = 0 UNION ALL SELECT * FROM t WHERE id = 11 ORDER BY id;
--> 10 | ams
--> 11 | ams
SELECT count(*) FROM t NATURAL JOIN u;
--> 1
SELECT _pos FROM t NATURAL JOIN u;
--error unsupported: NATURAL JOIN

SELECT _file, _partition FROM u;
--> mine | null
SELECT _row_id FROM u;
--error not found: '_row_id'
