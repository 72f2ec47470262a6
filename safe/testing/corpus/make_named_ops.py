"""Writes OUT/named_ops.json: what operators answer on named tensors, with names on and with names off."""

import ctypes
import json
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

import cases


def set_names_enabled(enabled: bool) -> None:
    """Python has no switch for at::NamesMode, so this calls the C++ function."""
    library = next(
        line.split()[-1] for line in Path("/proc/self/maps").read_text().splitlines() if "libtorch_cpu" in line
    )
    ctypes.CDLL(library)["_ZN2at9NamesMode11set_enabledEb"](ctypes.c_bool(enabled))


def named(dtype: torch.dtype = torch.float32, **sizes: int) -> Tensor:
    """A name that starts with an underscore stands for an unnamed dimension."""
    values = torch.randint(1, 20, tuple(sizes.values())).to(dtype)
    return values.refine_names(*(None if name.startswith("_") else name for name in sizes))


def calls() -> list[tuple[Any, ...]]:
    """Each is an operator, its arguments and, if the last is a dict, its keywords."""
    nc, cn, c, n = named(N=2, C=3), named(C=3, N=2), named(C=3), named(N=2)
    square, turned, loose, plain = named(H=2, W=2), named(W=2, H=2), named(_0=2, C=3), named(_0=2, _1=3)
    image, whole = named(N=1, C=2, H=3, W=3), named(torch.int64, N=2, C=3)
    mask = torch.tensor([True, False, True], names=("C",))
    unaries = ("abs", "neg", "sqrt", "relu", "sigmoid", "clone", "contiguous", "t", "sum", "ones_like")
    return [
        *((unary, nc) for unary in unaries),
        ("add", nc, nc), ("add", nc, c), ("add", nc, loose), ("add", loose, plain), ("add", square, turned),
        ("add", square, named(W=2, _0=2)), ("add", nc, named(D=3)), ("add", nc, 2), ("add", nc, c, {"alpha": 0.5}),
        ("add_", plain, nc), ("sub", c, nc), ("mul", whole, 0.5), ("div", whole, -4, {"rounding_mode": "floor"}),
        ("div", whole, whole, {"rounding_mode": "trunc"}), ("pow", nc, 2), ("eq", nc, c), ("gt", whole, 7),
        ("square", nc), ("multiply", nc, 2), ("type_as", whole, nc), ("dropout", nc, 0.5, False), ("div", whole, 2),
        ("clamp", nc, None, 5), ("masked_fill", nc, mask, -1.0), ("masked_select", nc, mask), ("where", mask, nc, nc),
        ("sum", nc, "C"), ("sum", nc, ["C", "N"]), ("sum", nc, "N", {"keepdim": True}), ("sum", nc, 1),
        ("sum", nc, "X"),
        ("sum", whole, "C", {"dtype": torch.float64}), ("mean", image, ["H", "W"]), ("prod", nc, "N"), ("std", nc, "C"),
        ("logsumexp", nc, "C"), ("max", nc, "C"), ("max", nc), ("median", nc, "C"), ("kthvalue", nc, 2, "C"),
        ("argmax", nc, 1), ("softmax", nc, "C"), ("cumsum", nc, "C"), ("sort", nc, 1), ("topk", nc, 2),
        ("matmul", nc, named(C=3, D=4)), ("matmul", nc, named(X=3, D=4)), ("matmul", nc, cn), ("mv", nc, c),
        ("dot", c, c), ("bmm", named(B=2, N=1, C=3), named(B=2, C=3, D=2)),
        ("addmm", named(D=4), nc, named(C=3, D=4)),
        ("transpose", image, "C", "W"), ("select", nc, "N", 1), ("narrow", nc, 1, 1, 2), ("squeeze", image, "N"),
        ("unbind", nc, "N"), ("split", nc, 2, 1), ("chunk", nc, 2), ("cat", [nc, loose], "C"), ("cat", [nc, plain], 0),
        ("cat", [square, turned], 0), ("stack", [nc, nc]), ("flatten", image, ["H", "W"], "pixels"),
        ("flatten", image, "C", "W", "features"), ("flatten", image, ["C", "W"], "apart"), ("expand", c, [2, 3]),
        ("view", nc, 3, 2), ("reshape", nc, [6]), ("permute", nc, 1, 0), ("unsqueeze", nc, 0),
        ("conv2d", image, named(_0=1, _1=2, _2=2, _3=2)), ("max_pool2d", image, 2), ("to", nc, torch.int32),
        ("align_to", nc, "C", "N"), ("align_to", nc, "N", "H", "C"), ("align_to", nc, "N"), ("align_as", n, nc),
        ("align_as", loose, nc), ("refine_names", loose, "N", "C"), ("refine_names", nc, "N", "D"),
        ("zeros", 2, 3, {"names": ["N", None]}), ("full", [2], True, {"names": ["N"]}), ("arange", 1, 7, 2),
        ("size", nc, "C"), ("numel", nc), ("equal", nc, plain.new_tensor(nc.tolist())), ("result_type", whole, 0.5),
        ("item", torch.tensor(2.5)), ("contiguous", image.rename(None), {"memory_format": torch.channels_last}),
    ]  # fmt: skip


def encode(value: Any) -> Any:
    if isinstance(value, Tensor):
        values = value.rename(None).flatten().double().tolist()
        return {
            "dtype": encode(value.dtype)["dtype"],
            "shape": list(value.shape),
            "names": value.names,
            "values": values,
        }
    if isinstance(value, (tuple, list)):
        return [encode(item) for item in value]
    if isinstance(value, torch.dtype):
        return {"dtype": str(value).removeprefix("torch.")}
    return str(value).removeprefix("torch.") if isinstance(value, torch.memory_format) else value


def answer(operator: str, arguments: list[Any], keywords: dict[str, Any], enabled: bool) -> dict[str, Any]:
    arguments = [item.clone() if isinstance(item, Tensor) else item for item in arguments]
    function = getattr(Tensor, operator) if operator in ("permute", "split") else getattr(torch, operator, None)
    set_names_enabled(enabled)
    try:
        return {"result": encode((function or getattr(Tensor, operator))(*arguments, **keywords))}
    except (RuntimeError, NotImplementedError) as failure:
        return {"error": str(failure).splitlines()[0]}
    finally:
        set_names_enabled(True)


def main() -> None:
    torch.manual_seed(cases.SEED)
    lines = []
    for operator, *arguments in calls():
        keywords = arguments.pop() if isinstance(arguments[-1], dict) else {}
        call = {
            "operator": operator,
            "arguments": encode(arguments),
            "keywords": {k: encode(v) for k, v in keywords.items()},
        }
        answers = {mode: answer(operator, arguments, keywords, mode == "on") for mode in ("on", "off")}
        lines.append(json.dumps(call | answers, allow_nan=False))
    (cases.parse_output_directory(__doc__) / "named_ops.json").write_text("[\n" + ",\n".join(lines) + "\n]\n")


if __name__ == "__main__":
    main()
