"""The playground as a user starts it, and its notebook in JupyterLab's own kernel."""

import contextlib
import re
import signal
import subprocess
import sys

import nbformat
import psutil
import requests
from jupyter_client import BlockingKernelClient
from jupyterlab import NeverCheckForUpdate
from jupyterlab.labapp import LabApp

from support.command import PATIENCE_SECONDS, ROOT

COMMAND = [sys.executable, ROOT / "examples/playground/playground.py", "--folder"]
# Spark starts slowly on a busy machine.
CELL_SECONDS = 5 * PATIENCE_SECONDS


class Playground:
    def __init__(self, folder, process):
        self.folder = folder
        self.process = process
        self.session = requests.Session()
        self.session.trust_env = False
        text = ""
        while "Ctrl-C" not in text:
            line = process.stdout.readline()
            assert line, text
            text += line
        self.lab, self.token = re.search(r"Notebook +(http://[^/]+)\S+token=(\w+)", text).groups()
        self.console = re.search(r"Console +(\S+)", text)[1]

    def call_lab(self, method, path):
        headers = {"Authorization": f"token {self.token}"}
        response = self.session.request(method, self.lab + path, headers=headers)
        assert response.ok, response.text
        return response

    def run_notebook(self):
        """Leaves the kernel, and so Spark, running."""
        notebook = nbformat.read(self.folder / "tour.ipynb", as_version=4)
        nbformat.validate(notebook)
        kernel = self.call_lab("POST", "/api/kernels").json()["id"]
        client = BlockingKernelClient()
        client.load_connection_file(str(next(self.folder.rglob(f"kernel-{kernel}.json"))))
        # A heartbeat would take a kernel that starts slowly for dead.
        client.start_channels(hb=False)
        try:
            client.wait_for_ready(PATIENCE_SECONDS)
            # Twice, as a user does who runs all cells again.
            for cell in [cell for cell in notebook.cells if cell.cell_type == "code"] * 2:
                reply = client.execute_interactive(cell.source, timeout=CELL_SECONDS)["content"]
                assert reply["status"] == "ok", f"{cell.source}\n{reply.get('evalue')}"
        finally:
            client.stop_channels()

    def children(self):
        return psutil.Process(self.process.pid).children(recursive=True)


@contextlib.contextmanager
def running(folder):
    with subprocess.Popen(
        [*COMMAND, folder], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        try:
            yield Playground(folder, process)
        finally:
            process.terminate()
            process.communicate(timeout=PATIENCE_SECONDS)


def refusal(folder):
    result = subprocess.run([*COMMAND, folder], capture_output=True, text=True)
    assert result.returncode == 1
    return result.stderr


def is_gone(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def test_the_notebook_runs_on_loopback_and_ctrl_c_stops_everything(tmp_path):
    with running(tmp_path / "my playground") as playground:
        playground.run_notebook()
        children = playground.children()
        assert {"minio", "bergy", "java"} <= {child.name() for child in children}
        addresses = {
            socket.laddr.ip
            for child in children
            for socket in child.net_connections()
            if socket.status == psutil.CONN_LISTEN
        }
        assert addresses <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}

        playground.process.send_signal(signal.SIGINT)
        assert playground.process.wait(PATIENCE_SECONDS) == 0
        _, left = psutil.wait_procs(children, timeout=10)
        assert [child for child in left if not is_gone(child)] == []


def test_a_second_start_keeps_the_users_work_and_jupyter_keeps_to_itself(tmp_path):
    with running(tmp_path) as playground:
        assert playground.session.get(f"{playground.lab}/api/contents").status_code == 403
        # Its settings are read rather than tried, since a wrong one would call out.
        [lab] = [child for child in playground.children() if "jupyterlab" in child.cmdline()]
        app = LabApp()
        app.parse_command_line([word for word in lab.cmdline() if word.startswith("--LabApp")])
        assert app.check_for_updates_class is NeverCheckForUpdate
        assert app.extension_manager == "readonly"
        assert '"news": {"disabled": true}' in playground.call_lab("GET", "/lab").text
        notices = "/lab/api/settings/@jupyterlab/apputils-extension:notification"
        assert playground.call_lab("GET", notices).json()["settings"] == {"fetchNews": "false"}
        assert "is running" in refusal(tmp_path)
        (tmp_path / "tour.ipynb").write_text("edited")
    with running(tmp_path) as playground:
        assert (tmp_path / "tour.ipynb").read_text() == "edited"
        assert playground.session.get(f"{playground.console}v1/namespaces/shop/tables/orders").ok


def test_a_folder_that_holds_other_files_is_left_alone(tmp_path):
    (tmp_path / ".bergy.yaml").write_text("mine")
    assert "--folder" in refusal(tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
