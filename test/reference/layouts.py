#!/usr/bin/env python3
"""Writes test/fixtures/models/layouts: the tiny models with their tokenizers laid out in each way
that checkpoints do, and what transformers makes of them.

test/fixtures/models/README.md describes the files.
"""
import json
import shutil
import tempfile
from datetime import datetime
from pathlib import Path
from unittest.mock import patch

import torch
from transformers import AutoTokenizer

from hooks import HookedModel
from tiny_tokenizers import CHATML_TEMPLATE, START_TOKEN_TEMPLATE

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures" / "models"
END, SUFFIX, SYSTEM = "<|endoftext|>", " Answer Yes or No.", "Be brief."
TEXTS = [
    "The cat sat.", " the  bus \n is\tlate ", "café 👍 ½ \ufeffx", "a</s>b </s> c<s>", f"{END}the {END} a",
    "<|im_start|>user\nHi <|im_end|>", "a <tool> b<tool>c", "\ufeffa \x85",
]
# Each prompt, and its last word.
PROMPTS = {'Is it "fine"?!': "fine", "Take the train ?": "train", "the café。」": "café"}
ANSWERS = ["a", "t"]

# The turns of TinyLlama's template: an end token after the user's text, and more text after that.
TURNS = (
    "{% for message in messages %}\n{{ '<|' + message.role + '|>\\n' + message.content + eos_token }}\n"
    "{% endfor %}\n{% if add_generation_prompt %}\n{{ '<|assistant|>' }}\n{% endif %}"
)
INSTRUCTIONS = "{{ bos_token }}{% for m in messages %}[INST] {{ m.content }} [/INST]{% endfor %}"
DATED = (
    "{{ strftime_now('%a %d %b %Y %H:%M %-m') }}\r\n{% if tools is not none %}Tools{% endif %}"
    "{% if sep_token is defined %}{{ sep_token }}{% endif %}" + START_TOKEN_TEMPLATE
)
PREPEND = {
    "pre_tokenizer": None,
    "normalizer": {"type": "Sequence", "normalizers": [
        {"type": "Prepend", "prepend": "▁"}, {"type": "Replace", "pattern": {"String": " "}, "content": "▁"},
    ]},
}


def token(content, **flags):
    usual = {"single_word": False, "lstrip": False, "rstrip": False, "normalized": False, "special": True}
    return {"content": content} | usual | flags


def llama_tokens(**flags):
    return {"added_tokens": [{"id": at} | token(name, **flags) for at, name in enumerate(["<unk>", "<s>", "</s>"])]}


def layout(base, tokenizer, name, template, files=None, **settings):
    settings = {"tokenizer_class": name, "chat_template": template} | settings
    return {"base": base, "tokenizer": tokenizer, "files": {"tokenizer_config.json": settings} | (files or {})}


def llama_class(tokenizer=None, template=TURNS, **settings):
    """LlamaTokenizer builds its own pipeline, and knows its own special tokens."""
    return layout("llama", PREPEND | (tokenizer or {}), "LlamaTokenizer", template, **settings)


def as_saved(tokenizer, template=TURNS):
    return layout("llama", tokenizer, "PreTrainedTokenizerFast", template, bos_token="<s>", eos_token="</s>")


def metaspace(**settings):
    return as_saved({"pre_tokenizer": {"type": "Metaspace", "replacement": "▁"} | settings})


def byte_level(base, prefix, template, files=None, **settings):
    step = {"type": "ByteLevel", "add_prefix_space": prefix, "trim_offsets": False, "use_regex": True}
    name = {"gpt2": "GPT2Tokenizer", "neox": "PreTrainedTokenizerFast"}[base]
    return layout(base, {"pre_tokenizer": step}, name, template, files, add_prefix_space=prefix, **settings)


LAYOUTS = {
    "prepend-legacy": llama_class(legacy=True),
    "prepend-not-legacy": llama_class(legacy=False),
    "prepend-legacy-absent": llama_class(template=INSTRUCTIONS),
    "prepend-no-prefix": llama_class(legacy=True, add_prefix_space=False),
    "prepend-normalized": llama_class(llama_tokens(normalized=True), legacy=True),
    "prepend-stripping": llama_class(added_tokens_decoder={"2": token("</s>", lstrip=True, rstrip=True)}),
    "prepend-as-saved": as_saved(PREPEND),
    "prepend-as-saved-normalized": as_saved(PREPEND | llama_tokens(normalized=True)),
    "metaspace-first": metaspace(prepend_scheme="first", split=False),
    "metaspace-always": metaspace(prepend_scheme="always", split=False),
    "metaspace-never": metaspace(prepend_scheme="never", split=False),
    "metaspace-split": metaspace(add_prefix_space=True),
    "byte-level": byte_level("gpt2", False, DATED),
    "byte-level-prefix": byte_level("gpt2", True, START_TOKEN_TEMPLATE),
    "special-tokens-map": byte_level("neox", False, "{{ bos_token }}" + CHATML_TEMPLATE, {
        "special_tokens_map.json": {"bos_token": token(END), "additional_special_tokens": ["<|im_start|>", "<|im_end|>"]},
    }),
    "added-tokens": byte_level("neox", False, CHATML_TEMPLATE, {
        "added_tokens.json": {"<tool>": 302, "<|im_end|>": 300, "<|im_start|>": 301},
    }, additional_special_tokens=["<|im_start|>", "<|im_end|>"]),
    "added-tokens-decoder": byte_level("neox", False, CHATML_TEMPLATE, eos_token="<|im_end|>", added_tokens_decoder={
        "300": token("<|im_start|>"), "301": token("<|im_end|>"), "302": token("<tool>", special=False, single_word=True),
    }),
}


def write_folder(folder, base, tokenizer, files):
    shutil.copytree(FIXTURES / base, folder, dirs_exist_ok=True)
    saved = json.loads((folder / "tokenizer.json").read_text(encoding="utf-8"))
    for name, value in (files | {"tokenizer.json": saved | tokenizer}).items():
        (folder / name).write_text(json.dumps(value), encoding="utf-8")


def ids(tokenizer, text, as_text=False):
    return tokenizer(text, add_special_tokens=False, split_special_tokens=as_text)["input_ids"]


def following(tokenizer, tokens):
    """The text that tokens add to others. Decoded alone, they would lose a space at the start."""
    lead = ids(tokenizer, "a")
    decode = lambda some: tokenizer.decode(some, skip_special_tokens=True, clean_up_tokenization_spaces=False)
    return decode(lead + tokens)[len(decode(lead)):]


def render(tokenizer, text, system=None):
    chat = ([{"role": "system", "content": system}] if system else []) + [{"role": "user", "content": text}]
    with patch("transformers.utils.chat_template_utils.datetime") as clock:
        clock.now.return_value = datetime(2024, 7, 26)
        return tokenizer.apply_chat_template(chat, add_generation_prompt=True, tokenize=False)


def reading(tokenizer, whole, text, word):
    """The tokens of `whole`, and which of them its offsets place in `text` and at the end of `word`."""
    encoding = tokenizer(whole, add_special_tokens=False, split_special_tokens=False, return_offsets_mapping=True)
    start = whole.index(text)

    def touching(end):
        return [at for at, (a, b) in enumerate(encoding["offset_mapping"]) if a < end and b > start]

    own = touching(start + len(text))
    last_word = touching(start + text.rindex(word) + len(word))[-1]
    return {"tokens": encoding["input_ids"], "textStart": own[0], "textEnd": own[-1] + 1, "lastWord": last_word}


def answer_tokens(tokenizer, answer):
    """Every piece that spells the answer. A letter's byte counts only if the letter has no piece."""
    vocabulary = tokenizer.get_vocab()
    pieces = []
    for spelling in (answer, answer.upper()):
        pieces += [spelling if spelling in vocabulary else f"<0x{ord(spelling):02X}>", f"▁{spelling}", f"Ġ{spelling}"]
    return sorted(vocabulary[piece] for piece in pieces if piece in vocabulary)


def continuation(model, tokenizer):
    """Greedy tokens, up to an end token or a near tie."""
    prompt = "The cat sat on the mat, and the dog ran."
    tokens, new = ids(tokenizer, prompt), []
    stops = {model.config.eos_token_id, tokenizer.eos_token_id}
    while len(new) < 6:
        top = model.logits(tokens + new).topk(2)
        if top.values[0] - top.values[1] < 0.02 or int(top.indices[0]) in stops:
            break
        new.append(int(top.indices[0]))
    return {"prompt": prompt, "tokens": new}


def expected_of(folder):
    tokenizer = AutoTokenizer.from_pretrained(folder)
    encodings = [
        {
            "text": text,
            "plain": ids(tokenizer, text, True),
            "control": ids(tokenizer, text),
            "decoded": following(tokenizer, ids(tokenizer, text, True)),
            "chat": ids(tokenizer, render(tokenizer, text)),
        }
        for text in TEXTS
    ]
    framings = {
        "plain": lambda text: text,
        "suffix": lambda text: text + SUFFIX,
        "chat": lambda text: render(tokenizer, text),
        "system": lambda text: render(tokenizer, text, SYSTEM),
    }
    readings = {
        name: [reading(tokenizer, frame(text), text, word) for text, word in PROMPTS.items()]
        for name, frame in framings.items()
    }
    return {
        "encodings": encodings,
        "prompts": list(PROMPTS),
        "readings": readings,
        "templated": render(tokenizer, "Hi"),
        "controls": [at for at, added in tokenizer.added_tokens_decoder.items() if added.special],
        "answers": {answer: answer_tokens(tokenizer, answer) for answer in ANSWERS},
        "continuation": continuation(HookedModel(folder), tokenizer),
    }


def main():
    torch.set_num_threads(1)
    target = FIXTURES / "layouts"
    shutil.rmtree(target, ignore_errors=True)
    target.mkdir()
    for name, changes in LAYOUTS.items():
        with tempfile.TemporaryDirectory() as folder:
            write_folder(Path(folder), **changes)
            fixture = changes | {"expected": expected_of(folder)}
        (target / f"{name}.json").write_text(json.dumps(fixture) + "\n", encoding="utf-8")
        print(f"wrote {name}")


if __name__ == "__main__":
    main()
