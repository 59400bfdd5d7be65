COPY (SELECT range AS id, 'name ' || range AS name FROM range(5000)) TO '${folder}/people.csv';
CREATE TABLE people (id INT, name STRING);
INSERT INTO people SELECT * FROM read_csv('${folder}/people.csv');
--status Inserted 5000 rows into default.people
COPY people TO '${folder}/people.parquet';
COPY (SELECT name FROM people WHERE id < 3) TO '${folder}/few.parquet';
INSERT INTO people BY NAME FROM read_parquet('${folder}/few.parquet');
CREATE TABLE again AS FROM '${folder}/people.parquet';
SELECT count(*), count(id) FROM people;
--> 5003 | 5000
SELECT count(*) FROM again JOIN read_csv('${folder}/people.csv') USING (id, name) WHERE id >= 4000;
--> 1000

INSERT INTO people SELECT * FROM read_csv('${folder}/absent.csv');
--error input or output: absent.csv
COPY people FROM '${folder}/people.csv';
--error unsupported: read_csv

-- Numbers in a CSV file reach exact columns as they are written, with or without a header.
COPY (FROM (VALUES ('12345678901234567.89', '1.10', '2.5'), ('0.10', '1e5', '3.5')) v(amount, code, x))
  TO '${folder}/exact.csv';
COPY (SELECT '7.25', '2.50', '4.5') TO '${folder}/bare.csv' (HEADER false);
CREATE TABLE exact (amount DECIMAL(20, 2), code STRING, x DOUBLE);
INSERT INTO exact BY NAME FROM read_csv('${folder}/exact.csv');
INSERT INTO exact SELECT * FROM read_csv('${folder}/bare.csv');
SELECT amount, code, x FROM exact ORDER BY x;
--> 12345678901234567.89 | 1.10 | 2.5
--> 0.10 | 1e5 | 3.5
--> 7.25 | 2.50 | 4.5

-- A file's date bounds drop no row in another zone.
COPY (SELECT DATE '2026-09-24' AS day) TO '${folder}/day.parquet';
SET TimeZone = 'America/New_York';
SELECT count(*) FROM '${folder}/day.parquet' WHERE day > TIMESTAMPTZ '2026-09-24 00:00:00+00';
--> 1

-- add_files does not drop the values in folders' names.
COPY (SELECT 1 AS id, 'a' AS name) TO '${folder}/hive' (FORMAT parquet, PARTITION_BY (name));
CALL system.add_files('people', '`parquet`.`${folder}/hive`');
--error invalid argument: only in the name of the file's folder
