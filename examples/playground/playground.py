"""The demo shop on MinIO, with Bergy's server and console, Spark and JupyterLab, on loopback."""

import argparse
import contextlib
import fcntl
import json
import os
import secrets
import shutil
import signal
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from services import HOST, PlaygroundError, Services, claim_port

NOTEBOOK = Path(__file__).with_name("tour.ipynb")
BUCKET = "lake"
REGION = "us-east-1"
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
# These would lead to the user's own accounts, catalogs and clusters.
FOREIGN_VARIABLES = ("AWS_", "MINIO_", "PYICEBERG_", "SPARK_", "PYSPARK_", "HADOOP_", "JUPYTER")


class Playground:
    def __init__(self, folder: Path, port: int, lab_port: int) -> None:
        self.folder = folder
        # JupyterLab does not show a hidden folder.
        self.state = folder / ".playground"
        self.port = claim_port(port)
        self.lab_port = claim_port(lab_port)
        self.minio_port = claim_port(0)
        self.token = secrets.token_hex(24)
        self.storage = {
            "s3.endpoint": f"http://{HOST}:{self.minio_port}",
            "s3.path-style-access": "true",
            "client.region": REGION,
        }
        self.catalog = {"uri": f"http://{HOST}:{self.port}"} | self.storage

    @contextlib.contextmanager
    def own_folder(self) -> Iterator[None]:
        if self.folder.exists() and not self.state.exists() and any(self.folder.iterdir()):
            raise PlaygroundError(f"{self.folder} is not empty. Name a new one with --folder.")
        self.state.mkdir(mode=0o700, parents=True, exist_ok=True)
        with (self.state / "lock").open("w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise PlaygroundError(f"a playground is running in {self.folder}") from None
            yield

    def write_files(self) -> None:
        # To MinIO, a folder on its drive is a bucket.
        (self.state / "minio" / BUCKET).mkdir(parents=True, exist_ok=True)
        if not (self.folder / NOTEBOOK.name).exists():
            shutil.copy(NOTEBOOK, self.folder)
        configuration = {"default-catalog": "lake", "catalog": {"lake": self.catalog}}
        (self.folder / ".bergy.yaml").write_text(json.dumps(configuration, indent=2))
        settings = "".join(f"{key} {value}\n" for key, value in self.spark_settings().items())
        (self.state / "spark-defaults.conf").write_text(settings)
        # Or JupyterLab opens by offering the news that it is told not to fetch.
        notices = self.state / "jupyter/lab/user-settings/@jupyterlab/apputils-extension"
        notices.mkdir(parents=True, exist_ok=True)
        (notices / "notification.jupyterlab-settings").write_text('{"fetchNews": "false"}')

    def spark_settings(self) -> dict[str, str]:
        jars = (os.environ[f"BERGY_{suite}_JARS"] + "/*" for suite in ("SPARK", "PLAYGROUND"))
        iceberg = "org.apache.iceberg"
        catalog = self.catalog | {
            "type": "rest",
            "io-impl": f"{iceberg}.aws.s3.S3FileIO",
            # So that Spark sees Bergy's commits at once.
            "cache-enabled": "false",
        }
        return {
            "spark.master": "local[2]",
            "spark.driver.host": HOST,
            "spark.driver.bindAddress": HOST,
            "spark.driver.extraClassPath": os.pathsep.join(jars),
            "spark.log.level": "ERROR",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.sql.shuffle.partitions": "2",
            "spark.sql.session.timeZone": "UTC",
            "spark.sql.repl.eagerEval.enabled": "true",
            "spark.sql.warehouse.dir": str(self.state / "spark-warehouse"),
            "spark.sql.extensions": f"{iceberg}.spark.extensions.IcebergSparkSessionExtensions",
            "spark.sql.defaultCatalog": "lake",
            "spark.sql.catalog.lake": f"{iceberg}.spark.SparkCatalog",
        } | {f"spark.sql.catalog.lake.{key}": value for key, value in catalog.items()}

    def environment(self) -> dict[str, str]:
        """Secrets travel here, and not on command lines, which every user of a machine can read."""
        kept = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(FOREIGN_VARIABLES) and name != "BERGY_WAREHOUSE"
        }
        spark = next(Path(kept["BERGY_SPARK_ENV"]).glob("lib/python3.*/site-packages/pyspark"))
        modules = [*kept.get("PYTHONPATH", "").split(os.pathsep), *spark.glob("python/lib/*.zip")]
        user, password = "playground", secrets.token_hex(16)
        return kept | {
            "no_proxy": f"{HOST},{kept.get('no_proxy', 'localhost')}",
            "BERGY_CATALOG": "lake",
            "PLAYGROUND_CONSOLE": f"{self.catalog['uri']}/",
            "MINIO_ROOT_USER": user,
            "MINIO_ROOT_PASSWORD": password,
            "MINIO_BROWSER": "off",
            "MINIO_UPDATE": "off",
            "MINIO_CALLHOME_ENABLE": "off",
            "AWS_ACCESS_KEY_ID": user,
            "AWS_SECRET_ACCESS_KEY": password,
            "AWS_REGION": REGION,
            "AWS_ENDPOINT_URL": self.storage["s3.endpoint"],
            "AWS_EC2_METADATA_DISABLED": "true",
            "SPARK_HOME": str(spark),
            "SPARK_CONF_DIR": str(self.state),
            "SPARK_LOCAL_IP": HOST,
            "SPARK_LOCAL_HOSTNAME": "localhost",
            "PYSPARK_PYTHON": sys.executable,
            "PYTHONPATH": os.pathsep.join(str(path) for path in modules if path),
            "JUPYTER_TOKEN": self.token,
            "JUPYTER_CONFIG_DIR": str(self.state / "jupyter"),
            "JUPYTER_DATA_DIR": str(self.state / "jupyter"),
            "IPYTHONDIR": str(self.state / "ipython"),
        }

    def start(self, services: Services) -> None:
        minio = ["minio", "server", "--address", f"{HOST}:{self.minio_port}"]
        minio += ["--certs-dir", str(self.state / "certificates"), str(self.state / "minio")]
        services.start("MinIO", minio, self.minio_port, "/minio/health/cluster")

        bergy = ["bergy", "demo", "--host", HOST, "--port", str(self.port)]
        bergy += ["--catalog", f"sqlite:{self.state}/catalog.db", "--warehouse", f"s3://{BUCKET}"]
        bergy += [f"-P{key}={value}" for key, value in self.storage.items()]
        services.start("Bergy", bergy, self.port, "/healthz")

        lab = [
            *(sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root"),
            *(f"--ip={HOST}", f"--port={self.lab_port}", "--ServerApp.port_retries=0"),
            "--LabApp.news_url=None",
            "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
            "--LabApp.extension_manager=readonly",
        ]
        services.start("JupyterLab", lab, self.lab_port, "/api")

    def run(self) -> None:
        with self.own_folder(), Services(self.folder, self.state, self.environment()) as services:
            self.write_files()
            self.start(services)
            print(
                f"\nNotebook  http://{HOST}:{self.lab_port}/lab/tree/{NOTEBOOK.name}"
                f"?token={self.token}\n"
                f"Console   {self.catalog['uri']}/\n"
                f"Files     {self.folder}\n\n"
                "Ctrl-C stops everything.",
                flush=True,
            )
            while True:
                services.check()
                time.sleep(0.5)


def interrupt_once(*_: object) -> None:
    """A second signal must not cut the stopping of the services short."""
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev playground", description=__doc__)
    parser.add_argument(
        "--folder",
        type=Path,
        default=Path("bergy-playground"),
        help="keeps the tables and your notebooks; by default ./bergy-playground",
    )
    parser.add_argument("--port", type=int, default=0, help="of Bergy; by default any free one")
    parser.add_argument("--lab-port", type=int, default=0, help="the same for JupyterLab")
    options = parser.parse_args()
    if "BERGY_PLAYGROUND_JARS" not in os.environ:
        parser.error("start this with ./dev playground, which installs what it needs")
    for number in STOP_SIGNALS:
        signal.signal(number, interrupt_once)
    try:
        Playground(options.folder.resolve(), options.port, options.lab_port).run()
    except KeyboardInterrupt:
        print("\nStopped.")
    except (PlaygroundError, OSError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
