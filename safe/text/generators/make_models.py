"""python make_models.py OUTPUT_DIRECTORY: small model directories with random weights, and Python's results for them.

Run it once with transformers 4 and sentence-transformers 5, and once with transformers 5 and sentence-transformers 6.
It writes the cases of the installed version: each is a directory, with the results in expected.json. The tokenizers
are those that make_tokenizers.py has written beside OUTPUT_DIRECTORY.

python make_models.py OUTPUT_FILE MODEL_DIRECTORY writes the results for an existing embedding model instead.
"""

import json
import shutil
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
import transformers
from sentence_transformers import CrossEncoder, SentenceTransformer, models
from tokenizers import Tokenizer, pre_tokenizers, processors

TEXTS = [
    "the quick brown fox",
    "  The lazy DOG jumps over it's café.\n",
    "Tenon",
    "你好 世界 👍🏽 привет мир",
    "a <pad> b </s> c <pad>",
    "unbelievable tokenization of naïve Straße " * 45,
    "we've 3.14 over 1,000,000 " * 5,
]
QUERY = "the lazy fox?"
MAJOR_VERSION = int(transformers.__version__.split(".")[0])
SIZES = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 24}
DISTILBERT_SIZES = {"dim": 16, "n_layers": 2, "n_heads": 4, "hidden_dim": 24}
QWEN_SIZES = SIZES | {"num_attention_heads": 4, "num_key_value_heads": 2, "head_dim": 8}
TOKENIZERS = {
    "bert": ("wordpiece_uncased", "BertTokenizerFast"),
    "distilbert": ("wordpiece_uncased", "DistilBertTokenizerFast"),
    "mpnet": ("wordpiece_uncased", "MPNetTokenizerFast"),
    "roberta": ("byte_level_roberta", "RobertaTokenizerFast"),
    "xlm-roberta": ("unigram_precompiled", "XLMRobertaTokenizerFast"),
    "modernbert": ("byte_level_roberta", "PreTrainedTokenizerFast"),
    "qwen3": ("byte_level_qwen", "PreTrainedTokenizerFast"),
}


@dataclass
class Case:
    """task is embed, rerank, classify or tag. modules follow the transformer in a sentence-transformers directory."""

    model_type: str
    task: str
    config: dict[str, Any]
    modules: list[torch.nn.Module] = field(default_factory=list)
    options: dict[str, Any] = field(default_factory=dict)
    tokenizer: dict[str, Any] = field(default_factory=dict)
    max_length: int = 48
    dtype: torch.dtype = torch.float32
    shard_size: str = "1GB"
    model_class: str = ""


def list_version4_cases() -> dict[str, Case]:
    prompts = {"prompts": {"query": "query: ", "document": "the text: "}, "default_prompt_name": "query"}
    # Without cls_token: sentence-transformers 5 overwrites that vector when max pooling masks the prompt.
    modes = ["max_tokens", "mean_tokens", "mean_sqrt_len_tokens", "weightedmean_tokens"]
    all_modes = {f"pooling_mode_{mode}": True for mode in modes} | {"pooling_mode_lasttoken": True}
    labels = {"id2label": {0: "negative", 1: "neutral", 2: "positive"}}
    windows = {"num_hidden_layers": 3, "local_attention": 12, "global_attn_every_n_layers": 2, "local_rope_theta": 500.0}
    return {
        "bert_mean": Case("bert", "embed", SIZES, [models.Pooling(16), models.Normalize()]),
        "bert_pretrained": Case("bert", "embed", SIZES | {"hidden_act": "gelu_new"}, model_class="BertForMaskedLM"),
        "bert_rerank": Case("bert", "rerank", SIZES | {"num_labels": 1}, options={"activation_fn": torch.nn.Identity()}),
        "roberta_modes": Case("roberta", "embed", SIZES, [models.Pooling(16, include_prompt=False, **all_modes)], prompts),
        "xlm_roberta_rerank": Case("xlm-roberta", "rerank", SIZES | {"num_labels": 1, "type_vocab_size": 1}, dtype=torch.float16),
        "distilbert_dense": Case(
            "distilbert", "embed", DISTILBERT_SIZES | {"sinusoidal_pos_embds": True},
            [models.Pooling(16, "cls"), models.Dense(16, 12), models.LayerNorm(12), models.Dense(12, 8, False, None)],
            tokenizer={"do_lower_case": False},
        ),
        "distilbert_classify": Case("distilbert", "classify", DISTILBERT_SIZES | labels | {"activation": "relu"}),
        "mpnet_mean": Case("mpnet", "embed", SIZES, [models.Pooling(16), models.Normalize()], max_length=200),
        "modernbert_cls": Case("modernbert", "embed", SIZES | windows, [models.Pooling(16, "cls")], max_length=300),
        "modernbert_classify": Case(
            "modernbert", "classify", SIZES | labels | {"classifier_pooling": "mean", "problem_type": "multi_label_classification"}
        ),
        "qwen3_last_token": Case(
            "qwen3", "embed", QWEN_SIZES | {"rope_theta": 1e6}, [models.Pooling(16, "lasttoken"), models.Normalize()], prompts,
            tokenizer={"padding_side": "left"}, dtype=torch.bfloat16, max_length=300,
        ),
        "qwen3_rerank": Case("qwen3", "rerank", QWEN_SIZES | {"num_labels": 1, "attention_bias": True}, shard_size="20KB"),
    }  # fmt: skip


def list_version5_cases() -> dict[str, Case]:
    prompts = {"prompts": {"query": "query: ", "document": "the text: "}}
    biases = {"norm_bias": True, "attention_bias": True, "mlp_bias": True, "classifier_bias": True, "norm_eps": 1e-2}
    rope = {"full_attention": {"rope_type": "default", "rope_theta": 3e4}, "sliding_attention": {"rope_type": "default", "rope_theta": 99.0}}
    layer_types = {"layer_types": ["sliding_attention", "full_attention"], "local_attention": 7, "rope_parameters": rope}
    window = {"use_sliding_window": True, "sliding_window": 9, "max_window_layers": 1}
    scorer = [models.Pooling(16, "cls"), models.Dense(16, 16, False, torch.nn.GELU()), models.LayerNorm(16)]
    scorer.append(models.Dense(16, 1, activation_function=None, module_output_name="scores"))
    return {
        "bert_modes": Case("bert", "embed", SIZES | {"layer_norm_eps": 1e-2}, [models.Pooling(16, ["mean", "cls"], include_prompt=False)], prompts),
        "bert_classify": Case("bert", "classify", SIZES | {"num_labels": 4}, tokenizer={"truncation_side": "left"}, shard_size="20KB"),
        "bert_tag": Case("bert", "tag", SIZES | {"num_labels": 5}),
        "roberta_classify": Case("roberta", "classify", SIZES | {"num_labels": 1, "problem_type": "regression"}),
        "xlm_roberta_dense": Case(
            "xlm-roberta", "embed", SIZES | {"hidden_act": "silu"},
            [models.Pooling(16, "max"), models.Dense(16, 12, use_residual=True)], {"truncate_dim": 10},
        ),
        "distilbert_rerank": Case("distilbert", "rerank", DISTILBERT_SIZES | {"num_labels": 1}, dtype=torch.bfloat16),
        "mpnet_classify": Case("mpnet", "classify", SIZES),
        "modernbert_rerank": Case("modernbert", "rerank", SIZES | biases | layer_types | {"num_labels": 1}, max_length=300),
        "modernbert_modules": Case("modernbert", "rerank", SIZES, scorer, {"activation_fn": torch.nn.Tanh()}),
        "modernbert_tag": Case("modernbert", "tag", SIZES | {"num_labels": 3}),
        "qwen3_window": Case(
            "qwen3", "embed", QWEN_SIZES | window | {"rope_parameters": {"rope_type": "default", "rope_theta": 5e3}},
            [models.Pooling(16, "weightedmean")], max_length=300,
        ),
        "qwen3_bidirectional": Case("qwen3", "embed", QWEN_SIZES | {"is_causal": False}, [models.Pooling(16)]),
        "qwen3_tag": Case("qwen3", "tag", QWEN_SIZES | {"num_labels": 3}),
    }  # fmt: skip


def randomize(module: torch.nn.Module) -> None:
    """Default initialisation has zero biases and tiny weights, which would hide most mistakes."""
    with torch.no_grad():
        for name, parameter in module.named_parameters():
            parameter.normal_(1.0 if "norm" in name.lower() and name.endswith("weight") else 0.0, 0.3)


def save_tokenizer(case: Case, tokenizer_directory: Path, directory: Path) -> int:
    name, class_name = TOKENIZERS[case.model_type]
    backend = Tokenizer.from_file(str(tokenizer_directory / f"{name}.json"))
    backend.no_truncation()
    if case.model_type == "qwen3":
        backend.post_processor = processors.TemplateProcessing("$A </s>", "$A $B </s>", [("</s>", 2)])
    elif case.model_type == "modernbert":
        backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    backend.save(str(directory / "tokenizer.json"))
    special_tokens = {"cls_token": "<s>", "pad_token": "<pad>", "sep_token": "</s>", "unk_token": "<unk>", "mask_token": "<mask>"}
    settings = special_tokens | case.tokenizer | {"tokenizer_class": class_name, "model_max_length": case.max_length}
    if class_name == "PreTrainedTokenizerFast":
        settings["model_input_names"] = ["input_ids", "attention_mask"]
    (directory / "tokenizer_config.json").write_text(json.dumps(settings))
    tokenizer = transformers.AutoTokenizer.from_pretrained(directory)
    tokenizer.save_pretrained(directory)
    return len(tokenizer)


def save_transformer(case: Case, tokenizer_directory: Path, directory: Path) -> None:
    vocabulary_size = save_tokenizer(case, tokenizer_directory, directory)
    token_ids = {"pad_token_id": 1, "bos_token_id": 0, "cls_token_id": 0, "eos_token_id": 2, "sep_token_id": 2}
    config = transformers.AutoConfig.for_model(
        case.model_type, vocab_size=vocabulary_size, max_position_embeddings=case.max_length + 2, **token_ids, **case.config
    )
    if case.model_class:
        model = getattr(transformers, case.model_class)(config)
    elif case.modules:
        model = transformers.AutoModel.from_config(config)
    elif case.task == "tag":
        model = transformers.AutoModelForTokenClassification.from_config(config)
    else:
        model = transformers.AutoModelForSequenceClassification.from_config(config)
    randomize(model)
    model.to(case.dtype).save_pretrained(directory, max_shard_size=case.shard_size)


def save_case(case: Case, tokenizer_directory: Path, directory: Path) -> None:
    directory.mkdir(parents=True)
    if not case.modules and not case.options:
        save_transformer(case, tokenizer_directory, directory)
        return
    with tempfile.TemporaryDirectory() as source:
        save_transformer(case, tokenizer_directory, Path(source))
        wrapper = CrossEncoder if case.task == "rerank" else SentenceTransformer
        if case.modules:
            for module in case.modules:
                randomize(module)
            model = wrapper(modules=[models.Transformer(source), *case.modules], **case.options)
            model[0].to(case.dtype)
        else:
            model = wrapper(source, **case.options)
        model.save(str(directory), create_model_card=False)


def compute_embeddings(directory: Path) -> dict[str, Any]:
    model = SentenceTransformer(str(directory), model_kwargs={"dtype": torch.float32})
    return {
        "maxLength": model.max_seq_length,
        "embeddings": model.encode(TEXTS),
        "documents": model.encode_document(TEXTS),
        "queries": model.encode_query([QUERY]),
    }


def compute_tensors(case: Case, directory: Path) -> dict[str, Any]:
    """Raw outputs for a batch with padding on the right, on the left and in the middle."""
    model_class = getattr(transformers, transformers.AutoConfig.from_pretrained(directory).architectures[0])
    model = (transformers.AutoModel if case.model_class else model_class).from_pretrained(directory, dtype=torch.float32)
    mask = torch.ones(4, 14, dtype=torch.long)
    mask[1, 5:] = mask[2, 3:9] = 0
    is_per_token = case.task == "tag" or bool(case.modules or case.model_class)
    mask[3, :4] = int(not is_per_token)
    inputs = {"input_ids": torch.randint(5, 100, mask.shape) * mask + (1 - mask), "attention_mask": mask}
    if case.model_type == "bert":
        inputs["token_type_ids"] = torch.randint(0, 2, mask.shape)
    with torch.no_grad():
        outputs = model(**inputs)
    names = ["logits", "last_hidden_state"]
    tensors = {name: outputs[name] * mask[..., None] if is_per_token else outputs[name] for name in names if name in outputs}
    if outputs.get("pooler_output") is not None and not case.model_class:
        tensors["pooler_output"] = outputs["pooler_output"][:3]
    return {"inputs": inputs, "outputs": {name: tensor.flatten() for name, tensor in tensors.items()}}


def compute_expected(case: Case, directory: Path) -> dict[str, Any]:
    expected = compute_tensors(case, directory)
    if case.task == "embed":
        expected |= compute_embeddings(directory)
    elif case.task == "rerank":
        model = CrossEncoder(str(directory), model_kwargs={"dtype": torch.float32})
        expected["scores"] = model.predict([(QUERY, text) for text in TEXTS])
    elif case.task == "classify":
        classifier = transformers.pipeline("text-classification", str(directory), dtype=torch.float32, top_k=None, truncation=True)
        for key, inputs in {"labels": TEXTS, "pairLabels": [{"text": QUERY, "text_pair": text} for text in TEXTS]}.items():
            expected[key] = [{entry["label"]: entry["score"] for entry in result} for result in classifier(inputs)]
    return expected


def write_expected(file: Path, expected: dict[str, Any]) -> None:
    text = json.dumps({"texts": TEXTS, "query": QUERY} | expected, default=lambda array: array.tolist())
    file.write_text(json.dumps(json.loads(text, parse_float=lambda number: round(float(number), 6)), separators=(",", ":")) + "\n")


def main() -> None:
    output_path = Path(sys.argv[1])
    if len(sys.argv) > 2:
        write_expected(output_path, compute_embeddings(Path(sys.argv[2])))
        return
    torch.manual_seed(MAJOR_VERSION)
    for name, case in (list_version4_cases() if MAJOR_VERSION == 4 else list_version5_cases()).items():
        directory = output_path / f"v{MAJOR_VERSION}_{name}"
        shutil.rmtree(directory, ignore_errors=True)
        save_case(case, output_path.parent / "tokenizers", directory)
        write_expected(directory / "expected.json", compute_expected(case, directory))
        for unused_name in ("vocab.txt", "vocab.json", "merges.txt", "generation_config.json", "README.md"):
            (directory / unused_name).unlink(missing_ok=True)
        tokenizer_file = directory / "tokenizer.json"
        tokenizer_file.write_text(json.dumps(json.loads(tokenizer_file.read_text()), ensure_ascii=False, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
