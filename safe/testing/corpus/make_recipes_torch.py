"""Runs the manual's PyTorch export recipes, and writes what they save to OUT/recipes as cases."""

import tempfile

import torch
import transformers
from torch import nn

import cases
from cases import Call, Case
from make_torch import flatten, load
from recipe_cases import in_directory


def torch_export() -> Case:
    """The recipe for torch.export: a dynamic batch, named results and an extra file."""

    class Scorer(nn.Module):
        def __init__(self):
            super().__init__()
            self.items, self.head = nn.Embedding(100, 8), nn.Linear(12, 3)

        def forward(self, item, features):
            logits = self.head(torch.cat([self.items(item), features], 1))
            return {"scores": logits.softmax(1), "label": logits.argmax(1)}

    model = Scorer().eval()
    example = (torch.tensor([3, 7]), torch.randn(2, 4))
    batch = torch.export.Dim("batch")
    program = torch.export.export(model, example, dynamic_shapes={"item": {0: batch}, "features": {0: batch}})
    torch.export.save(program, "model.pt2", extra_files={"labels.txt": "low\nmiddle\nhigh"})

    calls = [
        Call("forward", {"item": torch.randint(100, (rows,)), "features": torch.randn(rows, 4)}) for rows in (1, 5)
    ]
    return Case("pt2", calls)


def torch_transformers() -> Case:
    """The recipe for a transformers model, whose result is a ModelOutput; on a tiny BERT with random weights."""
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 8}
    config = transformers.BertConfig(vocab_size=50, max_position_embeddings=32, initializer_range=0.5, **sizes)
    with tempfile.TemporaryDirectory() as checkpoint:
        transformers.BertForSequenceClassification(config).save_pretrained(checkpoint)

        model = transformers.AutoModelForSequenceClassification.from_pretrained(checkpoint).eval()
        model.config.use_cache = False
        example = {name: torch.ones(2, 8, dtype=torch.int64) for name in ("input_ids", "attention_mask")}
        sizes = {0: torch.export.Dim.DYNAMIC, 1: torch.export.Dim.DYNAMIC}
        program = torch.export.export(model, (), example, dynamic_shapes={name: sizes for name in example})
        torch.export.save(program, "model.pt2")

    inputs = {
        "input_ids": torch.randint(50, (3, 11)),
        "attention_mask": (torch.arange(11) < torch.tensor([[11], [6], [2]])).long(),
    }
    return Case("pt2", [Call("forward", inputs)], extra={"keywords": list(inputs)})


def torch_script() -> Case:
    """The recipe for TorchScript, with a default argument and a second method."""

    class Encoder(nn.Module):
        def __init__(self):
            super().__init__()
            self.layer = nn.Linear(4, 3)

        def forward(self, x: torch.Tensor, temperature: float = 1.0) -> torch.Tensor:
            return (self.embed(x) / temperature).softmax(1)

        @torch.jit.export
        def embed(self, x: torch.Tensor) -> torch.Tensor:
            return self.layer(x)

    torch.jit.save(torch.jit.script(Encoder().eval()), "model.pt")

    x = {"x": torch.randn(2, 4)}
    return Case("torchscript", [Call("forward", x), Call("forward", x | {"temperature": 0.5}), Call("embed", x)])


def main() -> None:
    root = cases.parse_output_directory(__doc__).resolve() / "recipes"
    for recipe in (torch_export, torch_transformers, torch_script):
        torch.manual_seed(cases.SEED)
        cases.write_case(root / recipe.__name__, in_directory(recipe), load, flatten)


if __name__ == "__main__":
    main()
