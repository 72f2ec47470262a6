"""python make_decoder.py OUTPUT_DIRECTORY [--cache-length N] [--width N]: the manual's recipe for a decoder.

Writes a small Qwen3 with random weights, exported with transformers' static cache, and for two prompts the 64 tokens
that the eager model generates greedily.
"""

import argparse
import contextlib
import json
import tempfile
from pathlib import Path

import torch
import transformers
from transformers.integrations.executorch import TorchExportableModuleWithStaticCache

PROMPTS = [[5, 17, 3, 42, 8], [61, 2, 29]]
TOKEN_COUNT = 64


def export_decoder(checkpoint: str, cache_length: int) -> torch.export.ExportedProgram:
    model = transformers.AutoModelForCausalLM.from_pretrained(checkpoint, dtype=torch.float32).eval()
    model.generation_config = transformers.GenerationConfig(use_cache=True, cache_implementation="static")
    decoder = TorchExportableModuleWithStaticCache(model, batch_size=1, max_cache_len=cache_length)
    example = {"input_ids": torch.tensor([[1, 2]]), "cache_position": torch.tensor([0, 1])}
    length = torch.export.Dim("length", max=cache_length - 1)
    sizes = {"input_ids": {1: length}, "cache_position": {0: length}}
    with torch.no_grad():
        program = torch.export.export(decoder, (), example, dynamic_shapes=sizes)
    torch.export.save(program, "model.pt2")
    return program


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output_directory", type=Path)
    parser.add_argument("--cache-length", type=int, default=80)
    parser.add_argument("--width", type=int, default=16)
    options = parser.parse_args()
    options.output_directory.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    config = transformers.Qwen3Config(
        vocab_size=64,
        hidden_size=options.width,
        intermediate_size=2 * options.width,
        num_hidden_layers=2,
        num_attention_heads=4,
        num_key_value_heads=2,
        head_dim=options.width // 2,
        initializer_range=0.5,
    )
    model = transformers.Qwen3ForCausalLM(config).eval()
    with tempfile.TemporaryDirectory() as checkpoint, contextlib.chdir(options.output_directory):
        model.save_pretrained(checkpoint)
        program = export_decoder(checkpoint, options.cache_length)
        # Stack traces hold absolute paths.
        for module in program.graph_module.modules():
            for node in module.graph.nodes:
                node.meta.pop("stack_trace", None)
        torch.export.save(program, "model.pt2")
    conversations = []
    for prompt in PROMPTS:
        tokens = model.generate(torch.tensor([prompt]), do_sample=False, max_new_tokens=TOKEN_COUNT)
        conversations.append({"prompt": prompt, "tokens": tokens[0, len(prompt) :].tolist()})
    (options.output_directory / "conversations.json").write_text(json.dumps(conversations) + "\n")


if __name__ == "__main__":
    main()
