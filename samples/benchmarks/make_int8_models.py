"""Writes NAME.int8.onnx for the text models of make_real_models.py, with ONNX Runtime's dynamic quantization.

    python make_int8_models.py OUTPUT_DIRECTORY

Needs onnx and onnxruntime.
"""

import os
import sys
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

from onnxruntime.quantization import quantize_dynamic  # noqa: E402

if __name__ == "__main__":
    directory = Path(sys.argv[1])
    for name in ["minilm_query", "minilm_batch", "bert_base"]:
        quantize_dynamic(directory / f"{name}.onnx", directory / f"{name}.int8.onnx", op_types_to_quantize=["MatMul"])
