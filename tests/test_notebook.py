import subprocess
import sys
from pathlib import Path

import nbformat


def test_the_quickstart_runs(tmp_path):
    # In a process of its own: a kernel's sockets and threads would outlive the test.
    source = Path(__file__).parent.parent / "examples" / "quickstart.ipynb"
    script = """
import sys, nbclient, nbformat
notebook = nbformat.read(sys.argv[1], 4)
nbclient.execute(notebook, timeout=300)
nbformat.write(notebook, "done.ipynb")
"""
    subprocess.run([sys.executable, "-c", script, source], cwd=tmp_path, check=True)
    cells = nbformat.read(tmp_path / "done.ipynb", 4).cells
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    assert {output.output_type for output in outputs} == {"execute_result"}
    assert "Overfitting cliff" in outputs[1].data["text/html"]
    assert "image/png" in outputs[2].data
    assert (tmp_path / "report.html").exists()
