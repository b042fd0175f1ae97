#!/usr/bin/env python3
"""Writes test/fixtures/models/conversations.json: what transformers makes of some conversations.

test/fixtures/models/README.md describes the file.
"""
import json
import tempfile
from pathlib import Path

import torch
from jinja2 import TemplateError
from transformers import AutoTokenizer

from hooks import HookedModel
from layouts import FIXTURES, LAYOUTS, write_folder

OPEN_REPLY = "{% if add_generation_prompt %}[assistant]\n{% endif %}"
# Each has the habits of one family's template, in the tiny models' own tokens.
TEMPLATES = {
    "untouched": "{% for m in messages %}[{{ m.role }}]\n{{ m.content + eos_token }}{% endfor %}" + OPEN_REPLY,
    "trimming": (
        "{% if messages[0].role != 'system' %}[system]\n\nHelp.{{ eos_token }}{% endif %}"
        "{% for m in messages %}[{{ m.role }}]\n\n{{ m.content | trim }}{{ eos_token }}{% endfor %}" + OPEN_REPLY
    ),
    "thinking": (
        "{% for m in messages %}[{{ m.role }}]\n{% if m.role == 'assistant' %}"
        "{% set parts = m.content.split('</think>') %}{% if loop.last %}"
        "{% set thought = parts[0].split('<think>')[-1] if parts | length > 1 else '' %}"
        "{{ '<think>\\n' + thought.strip('\\n') + '\\n</think>\\n\\n' }}{% endif %}{{ parts[-1].lstrip('\\n') }}"
        "{% else %}{{ m.content }}{% endif %}{{ eos_token }}{% endfor %}" + OPEN_REPLY
    ),
    "folding": (
        "{% set folds = messages[0].role == 'system' %}{% for m in (messages[1:] if folds else messages) %}"
        "[{{ m.role }}]\n{% if folds and loop.first %}{{ messages[0].content + '\\n\\n' }}{% endif %}"
        "{{ m.content | trim }}{{ eos_token }}{% endfor %}" + OPEN_REPLY
    ),
    "alternating": (
        "{% for m in messages | selectattr('tool_calls', 'undefined') %}"
        "{% if m.role != ['user', 'assistant'][loop.index0 % 2] %}{{ raise_exception('Take turns') }}{% endif %}"
        "{% if m.role == 'user' %}{{ '[Q] ' + m.content + ' [A]' }}"
        "{% else %}{{ ' ' + m.content.strip() + ' ' + eos_token }}{% endif %}{% endfor %}"
    ),
}
TOKENIZERS = ["byte-level", "prepend-legacy", "prepend-stripping", "metaspace-first"]


def conversation(*turns):
    roles = {"s": "system", "u": "user", "a": "assistant"}
    return [{"role": roles[turn[0]], "content": turn[2:]} for turn in turns]


CONVERSATIONS = [
    conversation("u:Is it late?", "a:The bus is"),
    conversation("s:Be brief.", "u:Is it late?", "a:No, café 👍", "u:Are you sure?"),
    conversation("s: Be brief.\n", "u:\n\ufeffIs it?\x85", "a:\n\n\tNo \n", "u: Why? ", "a: Well, "),
    conversation("u:Is it?", "a:<think>\nHm.\n</think>\n\nYes.", "u:Why?", "a:<think>\nSo.\n</think>\n\nIt rains"),
    conversation("u:One", "u:Two"),
    conversation(*["u:Go on, and on and on.", "a:That is all that there is."] * 3),
]


def tokenize(tokenizer, messages):
    """The tokens, and for each turn those that its last paragraph touches, by their offsets."""
    is_open = messages[-1]["role"] == "assistant"
    try:
        text = tokenizer.apply_chat_template(
            messages, tokenize=False, add_generation_prompt=not is_open, continue_final_message=is_open
        )
    except TemplateError as error:
        return {"error": str(error)}
    encoding = tokenizer(text, add_special_tokens=False, return_offsets_mapping=True)
    turns, end = [], 0
    for message in messages:
        own = message["content"].strip().split("\n\n")[-1]
        start = text.index(own, end)
        end = start + len(own)
        touching = [at for at, (a, b) in enumerate(encoding["offset_mapping"]) if a < end and b > start]
        turns.append([touching[0], touching[-1] + 1])
    return {"tokens": encoding["input_ids"], "turns": turns}


def read_positions():
    """The tiny Llama's residuals, [layer, width], for the first conversation under its own template."""
    model, tokenizer = HookedModel(FIXTURES / "llama"), AutoTokenizer.from_pretrained(FIXTURES / "llama")
    found = tokenize(tokenizer, CONVERSATIONS[0])
    tokens, (asked, reply) = found["tokens"], found["turns"]
    written = model.greedy(tokens)[0][:4]
    residuals = model.capture(tokens + written)["resid_post"]
    every = list(range(len(tokens)))
    read = {
        "reply": every[slice(*reply)],
        "mean": every[slice(*asked)] + every[slice(*reply)],
        "generated": range(len(tokens), len(tokens) + len(written)),
        "-4:": every[-4:],
        "1:": every[1:],
        "2:5": every[2:5],
    }
    return {name: [round(v, 6) for v in residuals[:, list(at)].mean(1).flatten().tolist()] for name, at in read.items()}


def main():
    expected = {}
    for name in TOKENIZERS:
        with tempfile.TemporaryDirectory() as folder:
            write_folder(Path(folder), **LAYOUTS[name])
            tokenizer = AutoTokenizer.from_pretrained(folder)
        for kind, tokenizer.chat_template in TEMPLATES.items():
            expected[f"{name} {kind}"] = [tokenize(tokenizer, messages) for messages in CONVERSATIONS]
    with torch.no_grad():
        positions = read_positions()
    fixture = {"templates": TEMPLATES, "conversations": CONVERSATIONS, "expected": expected, "positions": positions}
    (FIXTURES / "conversations.json").write_text(json.dumps(fixture, separators=(",", ":")) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
