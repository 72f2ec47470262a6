"""python make_tokenizers.py OUTPUT_DIRECTORY TEXT_COUNT [TOKENIZER_JSON...]: tokenizers with Python's results.

Trains small tokenizers that cover every component, or copies the given ones. Writes texts.json, a seeded sample, and for
each tokenizer NAME.json and NAME.txt, which has a checksum of the result for each text. TokenizerAgreementTest reads them.
The committed files have TEXT_COUNT 1500.
"""

import io
import json
import random
import sys
import tempfile
import unicodedata
import zlib
from itertools import accumulate
from pathlib import Path

import sentencepiece
from sentencepiece import sentencepiece_model_pb2
from tokenizers import AddedToken, Encoding, Regex, Tokenizer, decoders, models, normalizers, processors, trainers
from tokenizers import pre_tokenizers as splitters

WORDS = """the The THE quick brown fox jumps over lazy dog it's I'LL we've don't do not unbelievable tokenization 3.14 1,000,000
2024 x86_64 a.b@example.org naïve café Ångström Straße İstanbul ΟΔΟΣ ﬁnal ｆｕｌｌ ½ ™ ǅ привет мир 你好 世界 こんにちは ｶﾞ 안녕하세요
مرحبا שלום नमस्ते สวัสดี Việt 👍🏽 👨‍👩‍👧 🇫🇷 ❤️ ... ?! (a) “quoted” ▁ Ġ ## </w> <0x41>""".split()
ADDED = ["[MASK]", "[SEP]", "<mask>", "<s>", "</s>", "<unk>", "<|endoftext|>", "Tenon", "tenon", "<left>", "<right>", "ab"]
SEPARATORS = [" "] * 12 + ["", "", "", "  ", "   ", "\t", "\n", "\r\n", "\n\n", " \n ", "\xa0", "\u3000", "\u2028", "\x85", "\x1c"]
BLOCKS = [
    (0x0, 0x7F), (0x80, 0x24F), (0x300, 0x36F), (0x370, 0x52F), (0x590, 0x8FF), (0x900, 0xDFF), (0xE00, 0xFFF),
    (0x1100, 0x11FF), (0x1AB0, 0x1FFF), (0x2000, 0x2BFF), (0x2E00, 0x33FF), (0x4E00, 0x9FFF), (0xAC00, 0xD7A3),
    (0xE000, 0xE010), (0xF900, 0xFFFF), (0x10000, 0x1FFFF), (0x1D400, 0x1D7FF), (0x1F300, 0x1FAFF), (0x20000, 0x2FA1F),
    (0xE0000, 0xE01EF),
]  # fmt: skip
QWEN_REGEX = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"


def create_texts(text_count: int, seed: int) -> list[str]:
    generator = random.Random(seed)

    def create_word() -> str:
        kind = generator.random()
        if kind < 0.55:
            return generator.choice(WORDS)
        if kind < 0.62:
            return generator.choice(ADDED)
        first, last = generator.choice(BLOCKS)
        word = "".join(chr(generator.randint(first, last)) for _ in range(generator.randint(1, 5)))
        # Unassigned code points get properties in later Unicode versions, which Python and the JDK adopt at other times.
        return "".join(character for character in word if unicodedata.category(character) != "Cn")

    texts = ["", " ", "\n", "a" * 101, "\x00", " \u0301", "\ufeff"]
    while len(texts) < text_count:
        parts = [part for _ in range(generator.randint(1, 12)) for part in (generator.choice(SEPARATORS), create_word())]
        texts.append("".join(parts[generator.random() < 0.8 :] + generator.choice([[], [], [" "]])))
    return texts


def compile_character_map() -> bytes:
    """A part of NFKC, with removals and rules for two characters. SentencePiece's whole map has 237 kB."""
    sources = [chr(code_point) for code_point in [*range(0xA0, 0x100), *range(0x2000, 0x2180), *range(0xFF00, 0xFFA0)]]
    rules = {source: unicodedata.normalize("NFKC", source) for source in [*sources, "e\u0301", "a\u030a", "\u3000", "ﬁ"]}
    rules |= {"\x01": "", "\x7f": "", "\ufeff": " ", "\t": " ", "\n": " ", "\r": " ", "\u200d": ""}
    with tempfile.NamedTemporaryFile("w", suffix=".tsv") as file:
        for source, target in rules.items():
            if source != target:
                print(*(" ".join(f"{ord(c):X}" for c in text) for text in (source, target)), sep="\t", file=file, flush=True)
        model = io.BytesIO()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(WORDS[:12]), model_writer=model, model_type="char", normalization_rule_tsv=file.name, minloglevel=2
        )
    return sentencepiece_model_pb2.ModelProto.FromString(model.getvalue()).normalizer_spec.precompiled_charsmap


def train_tokenizer(model, normalizer, pre_tokenizer, post_processor, decoder, **options) -> Tokenizer:
    tokenizer = Tokenizer(model)
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizer, pre_tokenizer
    tokenizer.post_processor, tokenizer.decoder = post_processor, decoder
    mask = AddedToken("<mask>", lstrip=True, special=True, normalized=False)
    options = {"special_tokens": ["<s>", "<pad>", "</s>", "<unk>", mask], "vocab_size": 450, "show_progress": False} | options
    trainer_class = {
        models.WordPiece: trainers.WordPieceTrainer,
        models.BPE: trainers.BpeTrainer,
        models.Unigram: trainers.UnigramTrainer,
        models.WordLevel: trainers.WordLevelTrainer,
    }[type(model)]
    tokenizer.train_from_iterator([" ".join(random.Random(seed).sample(WORDS, 20)) for seed in range(50)], trainer_class(**options))
    tokenizer.add_tokens(
        [
            AddedToken("Tenon", normalized=True),
            AddedToken("ab", single_word=True, normalized=False),
            AddedToken("<left>", lstrip=True, normalized=False),
            AddedToken("<right>", rstrip=True, normalized=False),
        ]
    )
    return tokenizer


def add_byte_tokens(tokenizer: Tokenizer) -> Tokenizer:
    """Trainers don't write the tokens of byte fallback."""
    content = json.loads(tokenizer.to_str())
    vocabulary = content["model"]["vocab"]
    for token in (f"<0x{value:02X}>" for value in range(256)):
        if isinstance(vocabulary, dict):
            vocabulary.setdefault(token, len(vocabulary))
        elif token not in dict(vocabulary):
            vocabulary.append([token, 0.0])
    content["model"]["byte_fallback"] = True
    return Tokenizer.from_str(json.dumps(content))


def train_tokenizers() -> dict[str, Tokenizer]:
    bert = processors.BertProcessing(("</s>", 2), ("<s>", 0))
    template = processors.TemplateProcessing("<s> $A </s>", "<s> $A </s> </s>:1 $B:1 </s>:2", [("<s>", 0), ("</s>", 2)])
    alphabet = {"initial_alphabet": splitters.ByteLevel.alphabet()}
    byte_decoders = [decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse(), decoders.Strip(" ", 1, 0)]
    tokenizers = {
        "wordpiece_uncased": train_tokenizer(
            models.WordPiece(unk_token="<unk>"), normalizers.BertNormalizer(), splitters.BertPreTokenizer(), bert, decoders.WordPiece()
        ),
        "wordpiece_cased": train_tokenizer(
            models.WordPiece(unk_token="<unk>", max_input_chars_per_word=9),
            normalizers.Sequence([normalizers.BertNormalizer(True, False, None, False), normalizers.NFKC()]),
            splitters.Whitespace(), template, decoders.WordPiece(cleanup=False),
        ),
        "byte_level_roberta": train_tokenizer(
            models.BPE(), None, splitters.ByteLevel(), processors.RobertaProcessing(("</s>", 2), ("<s>", 0)), decoders.ByteLevel(), **alphabet
        ),
        "byte_level_qwen": train_tokenizer(
            models.BPE(ignore_merges=True), normalizers.NFC(),
            splitters.Sequence([splitters.Split(Regex(QWEN_REGEX), "isolated"), splitters.ByteLevel(False, use_regex=False)]),
            processors.Sequence([processors.ByteLevel(trim_offsets=True), template]), decoders.ByteLevel(), **alphabet,
        ),
        "byte_fallback": add_byte_tokens(train_tokenizer(
            models.BPE(unk_token="<unk>", fuse_unk=True), normalizers.Sequence([normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")]),
            None, template, decoders.Sequence(byte_decoders),
        )),
        "bpe_affixes": train_tokenizer(
            models.BPE(unk_token="<unk>"),
            normalizers.Sequence([normalizers.NFKD(), normalizers.StripAccents(), normalizers.Lowercase(), normalizers.Strip()]),
            splitters.Sequence([splitters.WhitespaceSplit(), splitters.Punctuation("merged_with_previous"), splitters.Digits(True)]),
            None, decoders.BPEDecoder(), end_of_word_suffix="</w>", continuing_subword_prefix="##", vocab_size=700,
        ),
        "bpe_splits": train_tokenizer(
            models.BPE(unk_token="<unk>", fuse_unk=True), normalizers.Sequence([normalizers.Nmt(), normalizers.NFD()]),
            splitters.Sequence([
                splitters.CharDelimiterSplit("\u3000"), splitters.Split(Regex(r"\p{Han}{,2}|[[:upper:]]\h"), "merged_with_next"),
                splitters.Split("the", "contiguous", invert=True), splitters.Digits(False), splitters.FixedLength(7),
            ]),
            bert, None,
        ),
        "unigram_precompiled": train_tokenizer(
            models.Unigram(),
            normalizers.Sequence([normalizers.Precompiled(compile_character_map()), normalizers.Replace(Regex(" {2,}"), " ")]),
            splitters.Metaspace(), template, decoders.Metaspace(), unk_token="<unk>",
        ),
        "unigram_byte_fallback": add_byte_tokens(train_tokenizer(
            models.Unigram(), None, splitters.Metaspace(prepend_scheme="first", split=False), bert,
            decoders.Sequence([decoders.ByteFallback(), decoders.Metaspace(prepend_scheme="first")]), unk_token="<unk>",
        )),
        "word_level": train_tokenizer(
            models.WordLevel(unk_token="<unk>"), normalizers.ByteLevel(), splitters.Split("Ġ", "removed"), None, decoders.Fuse()
        ),
    }  # fmt: skip
    tokenizers["wordpiece_uncased"].enable_truncation(15)
    tokenizers["byte_level_roberta"].enable_truncation(41, direction="left")
    return tokenizers


def describe_encoding(tokenizer: Tokenizer, encoding: Encoding, texts: list[str]) -> str:
    """Offsets are converted from code points to UTF-16 code units."""
    indices = [[0, *accumulate(1 + (ord(character) > 0xFFFF) for character in text)] for text in texts]
    offsets = [
        [0, 0] if is_special else [indices[sequence or 0][offset] for offset in pair]
        for pair, sequence, is_special in zip(encoding.offsets, encoding.sequence_ids, encoding.special_tokens_mask)
    ]
    decoded = tokenizer.decode(encoding.ids) if encoding.ids else ""
    return f"{encoding.ids}{encoding.type_ids}{[start for start, _ in offsets]}{[end for _, end in offsets]}{decoded}"


def main() -> None:
    output_directory = Path(sys.argv[1])
    output_directory.mkdir(parents=True, exist_ok=True)
    texts = create_texts(int(sys.argv[2]), seed=1)
    (output_directory / "texts.json").write_text(json.dumps(texts, ensure_ascii=False, indent=0) + "\n")
    tokenizers = {Path(file).parent.name: Tokenizer.from_file(file) for file in sys.argv[3:]} or train_tokenizers()
    for name, tokenizer in tokenizers.items():
        tokenizer.no_padding()
        tokenizer.save(str(output_directory / f"{name}.json"), pretty=False)
        tokenizer = Tokenizer.from_file(str(output_directory / f"{name}.json"))
        # Every fourth text is paired with the one before it.
        inputs = [texts[index - (index % 4 == 3) : index + 1] for index in range(len(texts))]
        results = [describe_encoding(tokenizer, tokenizer.encode(*arguments), arguments) for arguments in inputs]
        (output_directory / f"{name}.txt").write_text("".join(f"{zlib.crc32(result.encode()):x}\n" for result in results))


if __name__ == "__main__":
    main()
