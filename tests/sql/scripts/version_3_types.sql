CREATE TABLE early (v VARIANT);
--error invalid argument: 3
CREATE TABLE t (id INT, n TIMESTAMP_NS, z TIMESTAMPTZ_NS, v VARIANT, g GEOMETRY('EPSG:3857'),
                e GEOGRAPHY, u UNKNOWN) TBLPROPERTIES ('format-version' = '3');
INSERT INTO t VALUES
  (1, '2026-01-01 00:00:00.123456789', '2026-01-01 02:00:00.123456789+02',
   {'day': DATE '2026-01-02', 'price': 1.10}, 'POINT (1 2)',
   X'00000000013ff00000000000004000000000000000', NULL),
  (2, NULL, TIMESTAMPTZ '1969-12-31 23:59:59.5', parse_json('{"a": [1, 12345678901234567890.5]}'),
   NULL, NULL, NULL),
  (3, NULL, NULL, NULL, NULL, NULL, NULL);
SELECT n, z, variant_to_json(v), variant_get(v, '$.a[0]') FROM t ORDER BY id;
--> 2026-01-01T00:00:00.123456789 | 2026-01-01T00:00:00.123456789 | {"day":"2026-01-02","price":1.10} | null
--> null | 1969-12-31T23:59:59.500000000 | {"a":[1,12345678901234567890.5]} | 1
--> null | null | null | null
SELECT ST_AsText(ST_GeomFromWKB(g)) FROM t WHERE z = '2026-01-01 00:00:00.123456789';
--> POINT (1 2)

-- Copies keep every type and byte, big-endian WKB included, in any session zone.
SET TimeZone = 'Asia/Tokyo';
CREATE TABLE copied TBLPROPERTIES ('format-version' = '3') AS SELECT * FROM t WHERE id = 1;
INSERT INTO copied SELECT * FROM t WHERE id > 1;
SELECT count(*) FROM (SELECT * FROM t INTERSECT SELECT * FROM copied);
--> 3
SELECT e FROM copied WHERE id = 1;
--> 00000000013ff00000000000004000000000000000
DESCRIBE copied;
--~ z | timestamptz_ns |
--~ v | variant |
--~ g | geometry('EPSG:3857') |
--~ e | geography |

CREATE TABLE narrower AS SELECT z FROM t;
--error invalid argument: nanoseconds
INSERT INTO t (id, v) VALUES (4, '[12345678901234567890.5]'::JSON), (5, '[1]');
SELECT variant_to_json(v) FROM t WHERE id > 3 ORDER BY id;
--> [12345678901234567890.5]
--> "[1]"
INSERT INTO t (u) VALUES (1);
--error invalid argument: 'u'
INSERT INTO t (v) VALUES (parse_json('{'));
--error invalid argument: JSON

-- Arithmetic on an instant does not shift it by the session's zone.
SET TimeZone = 'America/New_York';
CREATE TABLE instants (t TIMESTAMPTZ_NS) TBLPROPERTIES ('format-version' = '3');
INSERT INTO instants VALUES ('2020-01-01 00:00:00+00');
UPDATE instants SET t = t + INTERVAL 1 SECOND;
SELECT epoch_ns(t) FROM instants;
--> 1577836801000000000
