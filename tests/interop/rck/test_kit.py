"""Java's REST Compatibility Kit against `bergy serve`."""

import os
import subprocess
from xml.etree import ElementTree

from support.server import Server

CLASSES = ["RESTCompatibilityKitCatalogTests", "RESTCompatibilityKitViewCatalogTests"]


def test_the_compatibility_kit_passes(bergy, tmp_path):
    # Some cases spell out a location under /tmp.
    server = Server(bergy, "--allow-location", "/tmp")
    scratch = bergy.warehouse / "scratch"
    scratch.mkdir()
    properties = {
        "uri": server.url,
        "rck.local": "false",
        "rck.requires-namespace-create": "true",
        "io-impl": "org.apache.iceberg.hadoop.HadoopFileIO",
        "java.io.tmpdir": scratch,
    }
    run = subprocess.run(
        [
            f"{os.environ['JAVA_HOME']}/bin/java",
            "-XX:TieredStopAtLevel=1",
            *(f"-D{name}={value}" for name, value in properties.items()),
            f"--class-path={os.environ['BERGY_RCK_JARS']}/*",
            "org.junit.platform.console.ConsoleLauncher",
            "execute",
            "--details=none",
            f"--reports-dir={tmp_path}",
            *(f"--select-class=org.apache.iceberg.rest.{name}" for name in CLASSES),
        ],
        capture_output=True,
        text=True,
        timeout=900,
    )

    assert (tmp_path / "TEST-junit-jupiter.xml").exists(), run.stderr
    cases = ElementTree.parse(tmp_path / "TEST-junit-jupiter.xml").findall("testcase")
    failures = {
        case.get("name"): problem.get("message")
        for case in cases
        for problem in case.findall("failure") + case.findall("error")
    }
    skipped = [case.get("name") for case in cases if case.find("skipped") is not None]
    print(f"{len(cases)} cases; the kit itself skips {len(skipped)}: {skipped}")
    assert failures == {}
    assert run.returncode == 0, run.stdout
    assert len(cases) - len(skipped) > 130
