"""`python -m loadtest.whole_city DATA QUERY` answers for the whole city and month, with its peak memory."""

import json
import sys
import time
from pathlib import Path

from loadtest.city import AREA
from loadtest.questions import MONTH, planned
from roadmesh.config import Config
from roadmesh.store import open_store
from roadmesh.store.search import Search

if __name__ == "__main__":
    with open_store(Config(data=Path(sys.argv[1])), create=False) as store:
        began = time.process_time()
        answer = planned(store)(sys.argv[2], Search(AREA, MONTH))
        seconds = time.process_time() - began
    # getrusage would count the parent's memory, from before the exec.
    peak_kb = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
    print(json.dumps([list(answer.items()), seconds, peak_kb / 1024]))
