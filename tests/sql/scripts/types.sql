CREATE TABLE t (a BOOLEAN, b TINYINT, c LONG, d REAL, e DOUBLE PRECISION, f DECIMAL(4, 1),
                g NUMERIC(38, 10), h DATE, i TIME, j TIMESTAMP_NTZ, k TIMESTAMP WITH TIME ZONE,
                l VARCHAR(3), m UUID, n FIXED(2), o BLOB);
INSERT INTO t VALUES (true, -7, 9223372036854775807, 1.5, -2.25, -123.4,
  '-1234567890123456789012345678.0123456789', '1969-12-31', '23:59:59.999999',
  '2026-09-24 10:00:00.000001', '2026-09-24 12:00:00+02', 'longer than twelve bytes 😀',
  'f79c3e09-677c-4bbd-a479-3f349cb785e7', X'00ff', X'');
INSERT INTO t DEFAULT VALUES;
CREATE TABLE copied AS SELECT * FROM t;
SELECT a, b, c, d, e, f, g FROM copied ORDER BY a;
--> true | -7 | 9223372036854775807 | 1.5 | -2.25 | -123.4 | -1234567890123456789012345678.0123456789
--> null | null | null | null | null | null | null
SELECT h, i, j, k FROM copied WHERE a;
--> 1969-12-31 | 23:59:59.999999 | 2026-09-24T10:00:00.000001 | 2026-09-24T10:00:00+00:00
SELECT l, m, n, octet_length(o) FROM copied WHERE a;
--> longer than twelve bytes 😀 | f79c3e09-677c-4bbd-a479-3f349cb785e7 | 00ff | 0
DESCRIBE copied;
--~ b | int |
--~ g | decimal(38, 10) |
--~ k | timestamptz |
--~ m | uuid |

CREATE TABLE inferred AS SELECT 1::UTINYINT AS a, 1::UINTEGER AS b, 1::UBIGINT AS c, sum(1) AS d,
  'x'::ENUM('x') AS e, [1, 2]::INT[2] AS f, MAP {'k': {'u': uuid()}} AS g, NULL AS h;
DESCRIBE inferred;
--> a | int | null | true | null
--> b | bigint | null | true | null
--> c | decimal(20, 0) | null | true | null
--> d | decimal(38, 0) | null | true | null
--> e | string | null | true | null
--> f | array<int> | null | true | null
--> g | map<string, struct<u: uuid>> | null | true | null
--> h | int | null | true | null

-- A struct's fields are matched by name, or by position when they have none.
CREATE TABLE nested (id INT, p STRUCT(x INT, y TEXT), l ARRAY<STRUCT<seen: TIMESTAMP, n: INT[]>>,
                     m MAP<STRING, STRUCT<u: UUID>>);
INSERT INTO nested VALUES
  (1, {'Y': 'a', 'x': '1'}, [{'seen': '2026-01-01'}, NULL], MAP {'k': {'u': NULL}}),
  (2, (2, 'b'), [], MAP {}),
  (3, NULL, NULL, NULL);
INSERT INTO nested SELECT id + 10, p, l, m FROM nested;
SELECT id, p::VARCHAR, l::VARCHAR, m::VARCHAR FROM nested WHERE id > 10 ORDER BY id;
--> 11 | {'x': 1, 'y': a} | [{'seen': '2026-01-01 00:00:00', 'n': NULL}, NULL] | {k={'u': NULL}}
--> 12 | {'x': 2, 'y': b} | [] | {}
--> 13 | null | null | null
