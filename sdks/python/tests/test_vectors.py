import json

import pytest
from support import ROOT

from revline_sdk import RevlineError
from revline_sdk._rules import bucket, gets_candidate, render

VECTORS = json.loads((ROOT / "sdks/vectors.json").read_bytes())


@pytest.mark.parametrize("vector", VECTORS["render"], ids=lambda vector: vector["name"])
def test_rendering(vector):
    if "missing" in vector:
        with pytest.raises(RevlineError, match=f": {', '.join(vector['missing'])}\\."):
            render(vector["config"], vector["values"])
    else:
        assert render(vector["config"], vector["values"]) == vector["text"]


def test_buckets():
    assert VECTORS["buckets"]
    for vector in VECTORS["buckets"]:
        assert bucket(vector["salt"], vector["unit"]) == vector["bucket"]
        assert gets_candidate(vector["salt"], vector["unit"], vector["percent"]) == vector["candidate"]
