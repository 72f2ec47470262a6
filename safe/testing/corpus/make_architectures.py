"""Exports real architectures with random weights to OUT, as cases in the corpus's layout.

Each model gives NAME.pt2 (the default export), NAME.decomposed (after run_decompositions) and, if it can be traced,
NAME.torchscript. The expected values are those of the model itself, in eager mode. The files take about 2 GB and are
not part of the project.
"""

import argparse
import inspect
import shutil
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
import torchvision
import transformers
from torch import Tensor, nn
from torch.export import Dim

import cases
from cases import Arrays, Call, Case
from make_torch import flatten

VOCABULARY = 1000
Inputs = dict[str, Tensor]


@dataclass
class Architecture:
    """A model, the inputs that it is exported with, and the inputs of the calls to record."""

    model: nn.Module
    example: Inputs
    calls: list[Inputs]
    dynamic_axes: dict[str, list[int]] = field(default_factory=dict)


def randomise(model: nn.Module) -> nn.Module:
    """Some layers start at zero or as the identity, which would hide a fault in everything before them."""
    with torch.no_grad():
        for name, parameter in model.named_parameters():
            if name.endswith("layer_scale"):
                parameter.fill_(0.2)
            elif not parameter.any():
                parameter.normal_(0, 0.05)
    return model


def vision(name: str, size: int = 224, **options: Any) -> Architecture:
    model = randomise(torchvision.models.get_model(name, **options))
    # Random weights only give activations of a usual size once BatchNorm has seen some.
    norms = [module for module in model.modules() if isinstance(module, nn.BatchNorm2d)]
    for norm in norms:
        norm.momentum = 1.0
    if norms:
        with torch.no_grad():
            model(torch.randn(8, 3, size, size))
    argument = next(iter(inspect.signature(model.forward).parameters))
    example, *calls = ({argument: torch.randn(batch, 3, size, size)} for batch in (2, 1, 3))
    return Architecture(model, example, calls, {argument: [0]})


def tokens(batch: int, length: int) -> Inputs:
    mask = (torch.arange(length) < torch.linspace(length, length // 2, batch)[:, None]).long()
    return {"input_ids": torch.randint(3, VOCABULARY, (batch, length)), "attention_mask": mask}


def build(kind: str, family: str, **sizes: Any) -> nn.Module:
    config = transformers.AutoConfig.for_model(family, **sizes)
    config.use_cache = False
    return randomise(getattr(transformers, f"AutoModel{kind}").from_config(config))


def text(kind: str, family: str, **sizes: Any) -> Architecture:
    special = {"pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2}
    model = build(kind, family, vocab_size=VOCABULARY, **special, **sizes)
    axes = {"input_ids": [0, 1], "attention_mask": [0, 1]}
    return Architecture(model, tokens(2, 12), [tokens(1, 32), tokens(3, 17)], axes)


def t5() -> Architecture:
    def inputs(batch: int, length: int) -> Inputs:
        return tokens(batch, length) | {"decoder_input_ids": tokens(batch, length // 2)["input_ids"]}

    model = build("ForSeq2SeqLM", "t5", vocab_size=VOCABULARY, d_model=64, d_kv=16, d_ff=128, num_layers=2, num_heads=4)
    return Architecture(model, inputs(2, 12), [inputs(3, 20)], dict.fromkeys(inputs(2, 12), [0, 1]))


def wav2vec2() -> Architecture:
    sizes = {"conv_dim": (32, 32), "conv_stride": (5, 2), "conv_kernel": (10, 3), "num_conv_pos_embeddings": 16}
    example, call = ({"input_values": torch.randn(*shape)} for shape in ((2, 800), (3, 1234)))
    return Architecture(build("ForCTC", "wav2vec2", **SMALL, **sizes), example, [call], {"input_values": [0, 1]})


SMALL = {"hidden_size": 128, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 256}
GROUPED = SMALL | {"num_key_value_heads": 2}

ARCHITECTURES: dict[str, Callable[[], Architecture]] = {
    "resnet18": lambda: vision("resnet18"),
    "mobilenet_v3": lambda: vision("mobilenet_v3_large"),
    "bert": lambda: text("", "bert", **SMALL),
    "gpt2": lambda: text("ForCausalLM", "gpt2", n_embd=128, n_layer=2, n_head=4),
    "llama": lambda: text("ForCausalLM", "llama", **GROUPED),
    "convnext_tiny": lambda: vision("convnext_tiny"),
    "vit_b_16": lambda: vision("vit_b_16"),
    "efficientnet_b0": lambda: vision("efficientnet_b0", 96),
    "shufflenet_v2": lambda: vision("shufflenet_v2_x0_5", 96),
    "squeezenet": lambda: vision("squeezenet1_1", 96),
    "lraspp": lambda: vision("lraspp_mobilenet_v3_large", 96, weights_backbone=None),
    "swin_t": lambda: vision("swin_t", 64),
    "deberta_v2": lambda: text("ForSequenceClassification", "deberta-v2", pooler_hidden_size=128, **SMALL),
    "qwen3": lambda: text("ForCausalLM", "qwen3", head_dim=32, **GROUPED),
    "gemma2": lambda: text("ForCausalLM", "gemma2", head_dim=32, sliding_window=8, **GROUPED),
    "t5": t5,
    "wav2vec2": wav2vec2,
}


def traceable(model: nn.Module, names: list[str]) -> nn.Module:
    """The tracer passes arguments by position, names them after `forward`'s, and takes only plain dicts as results."""

    def call(self: nn.Module, *values: Tensor) -> Any:
        output = self.model(**dict(zip(names, values)))
        return dict(output) if isinstance(output, dict) else output

    arguments = ", ".join(names)
    forward = eval(f"lambda self, {arguments}: call(self, {arguments})", {"call": call})
    wrapper = type("Traceable", (nn.Module,), {"forward": forward})()
    wrapper.model = model
    return wrapper.eval()


def decompose(program: torch.export.ExportedProgram) -> torch.export.ExportedProgram:
    try:
        return program.run_decompositions()
    except ValueError:
        # PyTorch's decomposition of attention has other strides than its kernel, which breaks a view that follows.
        print("attention is left whole")
        table = torch.export.default_decompositions()
        del table[torch.ops.aten.scaled_dot_product_attention.default]
        return program.run_decompositions(table)


def write(root: Path, name: str, architecture: Architecture) -> None:
    model, example = architecture.model.eval(), architecture.example

    def run(call: Call) -> Arrays:
        return flatten({"output": model(**call.inputs)})

    def write_case(variant: str, format: str, save: Callable[[Path], None]) -> None:
        def make(directory: Path) -> Case:
            save(directory / cases.MODEL_NAMES[format])
            return Case(format, [Call("forward", inputs) for inputs in architecture.calls], rtol=1e-3, atol=1e-3)

        make.__doc__ = f"{name} with random weights, as {variant}."
        cases.write_case(root / f"{name}.{variant}", make, lambda path, case: run, flatten)

    dynamic = {key: dict.fromkeys(axes, Dim.DYNAMIC) for key, axes in architecture.dynamic_axes.items()}
    program = torch.export.export(model, (), example, dynamic_shapes=dynamic)
    write_case("pt2", "pt2", lambda path: torch.export.save(program, path))
    write_case("decomposed", "pt2", lambda path: torch.export.save(decompose(program), path))
    try:
        traced = torch.jit.trace(
            traceable(model, list(example)), tuple(example.values()), strict=False, check_trace=False
        )
        # A trace can take a size of its example for a constant.
        for inputs in architecture.calls:
            torch.testing.assert_close(
                flatten({"output": traced(**inputs)}), run(Call("forward", inputs)), rtol=1e-3, atol=1e-3
            )
        write_case("torchscript", "torchscript", lambda path: traced.save(str(path)))
    except Exception as failure:
        shutil.rmtree(root / f"{name}.torchscript", ignore_errors=True)
        print(f"{name} can't be traced: {str(failure).strip().splitlines()[0]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the directory to write into")
    parser.add_argument("names", nargs="*", help=f"some of {', '.join(ARCHITECTURES)}; all by default")
    arguments = parser.parse_args()
    for name in arguments.names or ARCHITECTURES:
        torch.manual_seed(cases.SEED)
        with torch.no_grad():
            write(arguments.out, name, ARCHITECTURES[name]())


if __name__ == "__main__":
    main()
