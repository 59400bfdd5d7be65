CREATE TABLE t (id INT NOT NULL, a INT, b INT DEFAULT 9, day DATE,
                p STRUCT<x: INT, q: STRUCT<y: STRING, z: INT>>, l ARRAY<STRUCT<v: INT>>)
PARTITIONED BY (day) TBLPROPERTIES ('format-version' = '3');
INSERT INTO t VALUES (1, 10, 20, '2026-01-01', {x: 1, q: {y: 'y', z: 2}}, [{v: 1}]),
                     (2, 0, 40, '2026-01-01', NULL, NULL);

-- Every expression sees the old row.
UPDATE t SET a = b, b = a WHERE id = 1;
--status Updated 1 row in default.t
UPDATE t AS u SET u.b = DEFAULT, day = '2026-01-02' WHERE u.id = 2;
SELECT id, a, b, _partition.day FROM t ORDER BY id;
--> 1 | 20 | 10 | 2026-01-01
--> 2 | 0 | 9 | 2026-01-02

UPDATE t SET p.q.z = id * 100, t.p.x = p.x + 1;
SELECT p.x, p.q.y, p.q.z FROM t ORDER BY id;
--> 2 | y | 100
--> null | null | 200
UPDATE default.t SET default.t.p.q = {z: 5}, l = [{v: a}] WHERE id = 1;
SELECT p.x, p.q.y, p.q.z, l[1].v FROM t WHERE id = 1;
--> 2 | null | 5 | 20

CREATE TABLE prices AS SELECT 2 AS id, 55 AS price;
UPDATE t SET a = (SELECT price FROM prices WHERE prices.id = t.id),
             b = CASE WHEN b IS DISTINCT FROM 9 THEN 0 ELSE 1 END
WHERE id IN (SELECT id FROM prices);
SELECT a, b FROM t WHERE id = 2;
--> 55 | 1

UPDATE t SET id = NULL;
--error invalid argument: 'id'
UPDATE t SET a = a::BIGINT * 1000000000;
--error invalid argument: does not fit the column 'a'
UPDATE t SET p.x = 'many';
--error invalid argument: does not fit the column 'p.x'
UPDATE t SET a = 1, A = 2;
--error invalid argument: assigned twice
UPDATE t SET p = NULL, p.x = 2;
--error invalid argument: assigned twice
UPDATE t SET l.element.v = 2;
--error invalid argument: Assign the whole of 'l'
UPDATE t SET dya = NULL;
--error not found: day
SELECT sum(a) FROM t;
--> 75

-- Columns that are not assigned keep values that DuckDB could not hold.
CREATE TABLE exact (id INT, moment TIMESTAMPTZ_NS, v VARIANT, u UUID, f FIXED(2))
TBLPROPERTIES ('format-version' = '3');
INSERT INTO exact VALUES (1, '2026-01-01 00:00:00.123456789Z', parse_json('{"a":1.50}'),
                          'ffffffff-0000-4000-8000-000000000001', X'00ff');
CREATE TABLE before TBLPROPERTIES ('format-version' = '3') AS FROM exact;
UPDATE exact SET id = 2;
SELECT count(*) FROM exact JOIN before USING (moment, v, u, f);
--> 1
UPDATE exact SET moment = '2026-01-01 00:00:00.000000001Z', v = parse_json('[]'), f = X'0102';
SELECT nanosecond(moment), variant_to_json(v), hex(f) FROM exact;
--> 1 | [] | 0102
