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
