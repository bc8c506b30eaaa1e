"""JupyterLab on loopback, in the folder of `--db`, apart from the user's own settings."""

import os
import sys
from pathlib import Path

from jupyterlab.labapp import main

folder = Path(sys.argv[sys.argv.index("--db") + 1]).parent
for name in "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR":
    os.environ[name] = str(folder / f".{name.lower()}")
main(
    [
        "--ip=127.0.0.1",
        "--port=0",
        "--no-browser",
        "--allow-root",
        f"--ServerApp.root_dir={folder}",
        f"--IdentityProvider.token={sys.argv[-1]}",
        # Each of these would otherwise ask another host.
        "--LabApp.news_url=None",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        # Its search for language servers is slow.
        "--LanguageServerManager.autodetect=False",
    ]
)
