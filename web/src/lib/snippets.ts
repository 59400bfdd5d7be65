// What to paste into each engine to reach a table. docs/engines.md has the same settings.

export interface Target {
  serverUrl: string;
  signInRequired: boolean;
  namespace: string[];
  name: string;
  location: string;
}

export interface Snippet {
  engine: string;
  blocks: { title: string; code: string }[];
  note?: string;
}

type Settings = Record<string, string>;

const credential = "NAME:SECRET";

/** Between two of `mark`, with any in the text doubled. */
function quoted(text: string, mark: string): string {
  return mark + text.replaceAll(mark, mark + mark) + mark;
}

export function sqlIdentifier(name: string): string {
  return quoted(name, '"');
}

function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** Each of JSON's escapes means the same in Python. */
function pythonString(text: string): string {
  return JSON.stringify(text);
}

function properties(settings: Settings, prefix = ""): string {
  return Object.entries(settings)
    .map(([key, value]) => `${prefix}${key}=${value}`)
    .join("\n");
}

function restSettings({ serverUrl, signInRequired }: Target): Settings {
  const signIn = { credential, "oauth2-server-uri": `${serverUrl}/v1/oauth/tokens` };
  return { uri: serverUrl, ...(signInRequired && signIn) };
}

function jarsFor(engine: string, { location }: Target): string {
  const runtime = `${engine} needs Iceberg's runtime jar for its version`;
  return /^s3[an]?:/.test(location)
    ? `${runtime}, and iceberg-aws-bundle. Without keys of its own it also needs the catalog ` +
        "property header.X-Iceberg-Access-Delegation=vended-credentials."
    : `${runtime}.`;
}

function spark(target: Target): Snippet {
  const table = [...target.namespace, target.name].map((part) => quoted(part, "`")).join(".");
  const settings = [
    "spark.sql.extensions=org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
    "spark.sql.catalog.lake=org.apache.iceberg.spark.SparkCatalog",
    properties({ type: "rest", ...restSettings(target) }, "spark.sql.catalog.lake."),
  ];
  // Spark fills in ${...} even between backticks.
  if (table.includes("${")) settings.push("spark.sql.variable.substitute=false");
  return {
    engine: "Spark",
    blocks: [
      { title: "conf/spark-defaults.conf", code: settings.join("\n") },
      { title: "Spark SQL", code: `SELECT * FROM lake.${table} LIMIT 10;` },
    ],
    note: jarsFor("Spark", target),
  };
}

function trino({ serverUrl, signInRequired, namespace, name }: Target): Snippet {
  const rest = {
    uri: serverUrl,
    ...(signInRequired && { security: "OAUTH2", "oauth2.credential": credential }),
  };
  const settings = [
    "connector.name=iceberg",
    "iceberg.catalog.type=rest",
    properties(rest, "iceberg.rest-catalog."),
  ];
  const table = [namespace.join("."), name].map(sqlIdentifier).join(".");
  const isPlain = namespace.length === 1 && table === table.toLowerCase();
  return {
    engine: "Trino",
    blocks: [
      { title: "etc/catalog/lake.properties", code: settings.join("\n") },
      { title: "Trino SQL", code: `SELECT * FROM lake.${table} LIMIT 10;` },
    ],
    note: isPlain
      ? undefined
      : "Trino reaches nested namespaces and names with capitals only in recent versions, " +
        "and only if its Iceberg connector is set to.",
  };
}

function flink(target: Target): Snippet {
  // Flink's names have one level between the catalog and the table.
  const base = target.namespace.slice(0, -1).join(".");
  const settings = {
    type: "iceberg",
    "catalog-type": "rest",
    ...restSettings(target),
    ...(base && { "base-namespace": base }),
  };
  const options = Object.entries(settings).map(([k, v]) => `  '${k}' = ${quoted(v, "'")}`);
  const table = [...target.namespace.slice(-1), target.name].map((part) => quoted(part, "`"));
  return {
    engine: "Flink",
    blocks: [
      { title: "The catalog", code: `CREATE CATALOG lake WITH (\n${options.join(",\n")}\n);` },
      { title: "Flink SQL", code: `SELECT * FROM lake.${table.join(".")} LIMIT 10;` },
    ],
    note: jarsFor("Flink", target),
  };
}

function pyiceberg(target: Target): Snippet {
  const settings = Object.entries(restSettings(target));
  const lines = [
    "from pyiceberg.catalog import load_catalog",
    "",
    'catalog = load_catalog("lake", **{',
    ...settings.map(([key, value]) => `    ${pythonString(key)}: ${pythonString(value)},`),
    "})",
    `table = catalog.load_table((${[...target.namespace, target.name].map(pythonString).join(", ")}))`,
    "print(table.scan(limit=10).to_arrow())",
  ];
  return { engine: "PyIceberg", blocks: [{ title: "Python", code: lines.join("\n") }] };
}

function bergy({ serverUrl, signInRequired, namespace, name }: Target): Snippet {
  const table = [...namespace, name].map(sqlIdentifier).join(".");
  const words = ["bergy", "--catalog", serverUrl];
  if (signInRequired) words.push("-P", `credential=${credential}`);
  words.push("sql", `SELECT * FROM ${table} LIMIT 10`);
  return {
    engine: "Bergy",
    blocks: [{ title: "Shell", code: words.map(shellWord).join(" ") }],
    note: signInRequired
      ? "Other users of a machine can see a command line. There, keep the credential in the configuration file."
      : undefined,
  };
}

export function snippets(target: Target): Snippet[] {
  return [spark, trino, flink, pyiceberg, bergy].map((engine) => engine(target));
}
