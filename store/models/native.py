"""The one place where onnxruntime and usearch are imported, since the order and the environment matter."""

import os
import sys

from dhee.store.errors import ModelUnavailable

# usearch exports a C++ library of its own, and onnxruntime crashes the process if it is loaded after that.
if "usearch" in sys.modules and "onnxruntime" not in sys.modules:
    raise ModelUnavailable("this program imported usearch first; import onnxruntime before it")
os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Otherwise onnxruntime sends telemetry as soon as it is imported.

import onnxruntime
from usearch.compiled import MetricKind
from usearch.index import Index, search

__all__ = ["Index", "MetricKind", "onnxruntime", "search"]
