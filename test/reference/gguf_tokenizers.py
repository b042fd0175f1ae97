"""Writes fixtures/models/gguf-tokenizers.json: two tiny vocabularies as GGUF metadata, with the
ids that llama.cpp gives one text under each rule. Needs tokenizers, sentencepiece and gguf.

    gguf_tokenizers.py PATH/TO/llama-tokenize
"""
import io
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import gguf
import sentencepiece
from tiny_tokenizers import CORPUS
from tokenizers import Tokenizer, models, pre_tokenizers, trainers

TEXT = (
    "The cat's mat, IT'S 1234567 helloWorld (the rain).\n/ a//\n\n  the   step\t"
    "a ñandú 模型 🙂 <0x41> Yes. No.  "
)
RULES = ["gpt-2", "olmo", "mpt", "smollm", "llama-bpe", "llama3", "llama-v3", "smaug-bpe", "dbrx"]
RULES += ["qwen2", "deepseek-r1-qwen", "tekken"]


def byte_level():
    """Its merges cross the edges of words, so that each rule for splitting gives other ids."""
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(vocab_size=340, initial_alphabet=alphabet, show_progress=False)
    tokenizer.train_from_iterator(CORPUS + ["12", "45", "34", "oW", "'S", "(t", ".\n", "\n/"] * 9, trainer)
    model = json.loads(tokenizer.to_str())["model"]
    # No merge makes the first of these, so only a rule that tries whole words finds it.
    tokens = sorted(model["vocab"], key=model["vocab"].get) + ["ĠÃ±andÃº", "<|end|>"]
    last = len(tokens) - 1
    return {
        "model": "gpt2",
        "tokens": tokens,
        "token_type": [1] * last + [3],
        "merges": [" ".join(pair) for pair in model["merges"]],
        "bos_token_id": last,
        "eos_token_id": last,
    }


def sentence_piece():
    file = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(CORPUS),
        model_writer=file,
        model_type="bpe",
        vocab_size=360,
        byte_fallback=True,
        minloglevel=2,
    )
    model = sentencepiece.SentencePieceProcessor(model_proto=file.getvalue())
    ids = range(model.vocab_size())
    return {
        "model": "llama",
        "tokens": [model.id_to_piece(i) for i in ids],
        "token_type": [2, 3, 3] + [6 if model.is_byte(i) else 1 for i in ids[3:]],
        "scores": [model.get_score(i) for i in ids],
    }


def tokenize(settings):
    with tempfile.TemporaryDirectory() as folder:
        writer = gguf.GGUFWriter(f"{folder}/vocabulary", "llama")
        for key, value in settings.items():
            add = {list: writer.add_array, str: writer.add_string, bool: writer.add_bool}
            add.get(type(value), writer.add_uint32)(f"tokenizer.ggml.{key}", value)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.close()
        flags = ["--stdin", "--ids", "--no-bos", "--no-escape", "--log-disable"]
        command = [sys.argv[1], "-m", f"{folder}/vocabulary", *flags]
        return json.loads(subprocess.check_output(command, input=TEXT.encode()))


vocabularies = {"byteLevel": byte_level(), "sentencePiece": sentence_piece()}
cases = [("byteLevel", {"pre": rule}) for rule in RULES]
cases += [("sentencePiece", {"add_space_prefix": adds}) for adds in (True, False)]
expected = [[name, more, tokenize(vocabularies[name] | more)] for name, more in cases]
target = Path(__file__).parent.parent / "fixtures/models/gguf-tokenizers.json"
content = {"text": TEXT, "vocabularies": vocabularies, "cases": expected}
target.write_text(json.dumps(content, ensure_ascii=False, separators=(",", ":")) + "\n")
