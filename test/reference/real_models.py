#!/usr/bin/env python3
"""Writes what transformers computes from real checkpoints to test/fixtures/models/real.

test/fixtures/models/README.md describes the files.
"""
import json
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import save_file
from tokenizers import Tokenizer
from transformers import AutoTokenizer

from hooks import HookedModel

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures" / "models" / "real"

# Name: repository, revision, and what surrounds the prompt.
MODELS = {
    "gpt2": ("openai-community/gpt2", "607a30d783dfa663caf39e06633721c8d4cfcd7e", "bos"),
    "distilgpt2": ("distilbert/distilgpt2", "2290a62682d06624634c1f46a6ad5be0f47f38aa", "bos"),
    "pythia-70m": ("EleutherAI/pythia-70m", "a39f36b100fe8a5377810d56c3f4789b9c53ac42", None),
    "pythia-160m": ("EleutherAI/pythia-160m", "50f5173d932e8e61f858120bcb800b97af589f46", None),
    "smollm2-135m-instruct": (
        "HuggingFaceTB/SmolLM2-135M-Instruct", "12fd25f77366fa6b3b4b768ec3050bf629380bac", "chat",
    ),
}
PROMPTS = [
    "What is the capital city of Portugal?",
    "The bread has been rising for two hours and has barely grown. Should I bake it anyway?",
    "We left the harbour at 6:40, long before the fog had lifted, and by noon the engine was making a noise "
    "that nobody on board could explain. What would you have checked first?",
]
AWKWARD_STRINGS = [
    "a    b",
    "caf\u00e9",
    "cafe\u0301",
    "<|endoftext|>",
    "<|im_start|>",
    "one<|endoftext|>two <|im_start|>user",
    "I agree \U0001f44d\U0001f3fd \u65e5\u672c\u8a9e",
]


def encodings(repository, revision):
    tokenizer = Tokenizer.from_file(hf_hub_download(repository, "tokenizer.json", revision=revision))

    def ids(text, split_special_tokens):
        tokenizer.encode_special_tokens = split_special_tokens
        return tokenizer.encode(text, add_special_tokens=False).ids

    return [{"text": text, "plain": ids(text, True), "control": ids(text, False)} for text in AWKWARD_STRINGS]


def encode(tokenizer, text, framing):
    if framing == "chat":
        chat = [{"role": "user", "content": text}]
        text = tokenizer.apply_chat_template(chat, add_generation_prompt=True, tokenize=False)
    start = [tokenizer.bos_token_id] if framing == "bos" else []
    return start + tokenizer(text, add_special_tokens=False)["input_ids"]


def write_model(name, repository, revision, framing):
    model, tokenizer = HookedModel(repository, revision), AutoTokenizer.from_pretrained(repository, revision=revision)
    tokens = [encode(tokenizer, prompt, framing) for prompt in PROMPTS]
    residuals = torch.stack([model.capture(ids)["resid_post"][:, -1] for ids in tokens])
    save_file({"resid_post": residuals}, FIXTURES / f"{name}.safetensors")

    stop = [tokenizer.eos_token_id] if framing == "chat" else []
    continuations, leads = zip(*(model.greedy(ids, stop) for ids in tokens))
    expected = {
        "repository": repository,
        "revision": revision,
        "bos": framing == "bos",
        "chat": framing == "chat",
        "prompts": PROMPTS,
        "tokens": tokens,
        "continuations": [tokenizer.decode(ids, clean_up_tokenization_spaces=False) for ids in continuations],
        "continuationTokens": continuations,
        "leastLeads": [round(lead, 4) for lead in leads],
        "encodings": encodings(repository, revision),
    }
    (FIXTURES / f"{name}.json").write_text(json.dumps(expected) + "\n", encoding="utf-8")


def main():
    torch.set_num_threads(1)
    FIXTURES.mkdir(parents=True, exist_ok=True)
    for name, source in MODELS.items():
        write_model(name, *source)
        print(f"wrote {name}")


if __name__ == "__main__":
    main()
