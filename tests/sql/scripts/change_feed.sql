CREATE TABLE t (id INT NOT NULL, name STRING) TBLPROPERTIES ('write.delete.mode' = 'merge-on-read');
INSERT INTO t VALUES (1, 'Ada'), (2, 'Bo'), (3, 'Cy');
SELECT snapshot_id FROM t.snapshots;
--let first
SELECT epoch_ms(committed_at) FROM t.snapshots;
--let first_ms
DELETE FROM t WHERE id = 1;
SELECT snapshot_id FROM t.refs;
--let second
UPDATE t SET name = 'Bea' WHERE id = 2;
INSERT INTO t VALUES (4, 'Di');

SELECT id, name, _change_type, _change_ordinal FROM default.t.changes WHERE _change_ordinal > 0 ORDER BY 4, 3;
--> 1 | Ada | DELETE | 1
--> 2 | Bo | DELETE | 2
--> 2 | Bea | INSERT | 2
--> 4 | Di | INSERT | 3
SELECT count(*) FROM t.changes VERSION AS OF ${second};
--> 4
DESCRIBE t.changes;
--~ _commit_snapshot_id | bigint

CALL default.system.create_changelog_view(
  table => 'default.t', options => map('start-snapshot-id', '${first}', 'end-snapshot-id', '${second}'));
--columns changelog_view
--> t_changes
SELECT * FROM t_changes;
--columns id | name | _change_type | _change_ordinal | _commit_snapshot_id
--> 1 | Ada | DELETE | 0 | ${second}

CALL system.create_changelog_view(table => 't', changelog_view => 'pairs',
  options => map('start-timestamp', '${first_ms}'), identifier_columns => array('id'));
--> pairs
SELECT name, _change_type FROM pairs WHERE id = 2 ORDER BY 2 DESC;
--> Bo | UPDATE_BEFORE
--> Bea | UPDATE_AFTER
CALL system.create_changelog_view('t', 'net', net_changes => true);
--> net
SELECT list(name ORDER BY id), any_value(_change_type) FROM net;
--> [Bea, Cy, Di] | INSERT
CALL system.create_changelog_view('t', 'added', map('start-snapshot-id', '${first}'), appends_only => true);
--> added
SELECT * FROM added;
--> 4 | Di

-- A feed keeps a copy up to date.
CREATE TABLE copy AS FROM t VERSION AS OF ${first};
MERGE INTO copy USING (FROM pairs WHERE _change_type <> 'UPDATE_BEFORE') c ON copy.id = c.id
WHEN MATCHED AND _change_type = 'DELETE' THEN DELETE
WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *;
SELECT list(name ORDER BY id) FROM copy;
--> [Bea, Cy, Di]

CALL system.create_changelog_view('t', net_changes => true, identifier_columns => ['id']);
--error invalid argument: only one of
CALL system.create_changelog_view('t', identifier_columns => array('di'));
--error not found: 'di'
CALL system.create_changelog_view('t', options => map('start-snapshot', '1'));
--error invalid argument: no option 'start-snapshot'
CALL system.create_changelog_view('t', options => map('start-snapshot-id', '1'));
--error not found: snapshot
DELETE FROM net;
--error invalid argument: needs a table
CREATE VIEW lasting AS FROM net;
--error not found: net
DROP VIEW net;
FROM net;
--error not found: net
--connection other
FROM pairs;
--error not found: pairs
