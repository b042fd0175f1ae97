#!/usr/bin/env python3
"""Writes test/fixtures/models/variants.json: the logits that transformers computes from tiny models
whose config and tensors have been made to disagree.

test/fixtures/models/README.md describes the file.
"""
import json
import shutil
import tempfile
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file

from hooks import HookedModel

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures" / "models"
ROPE = {"rope_type": "default", "rope_theta": 50.0}
LLAMA_BIASES = {
    "model.layers.0.self_attn.v_proj.bias": [20],
    "model.layers.1.self_attn.o_proj.bias": [40],
    "model.layers.1.mlp.up_proj.bias": [67],
}

# A variant can set `config` keys or `drop` them, and `add` tensors of given shapes or `rename` some.
VARIANTS = {
    "tied, with another output matrix stored": {"base": "llama", "config": {"tie_word_embeddings": True}},
    "tied GPT-NeoX, with another output matrix stored": {"base": "neox", "config": {"tie_word_embeddings": True}},
    "tied GPT-2, with another output matrix stored": {"base": "gpt2", "add": {"lm_head.weight": [301, 36]}},
    "tied, with only the output matrix stored": {"base": "qwen2", "rename": {"model.embed_tokens.weight": "lm_head.weight"}},
    "tied GPT-2, with only the output matrix stored": {"base": "gpt2", "rename": {"transformer.wte.weight": "lm_head.weight"}},
    "an empty rope_scaling beside rope_parameters": {"base": "llama", "config": {"rope_scaling": {}, "rope_parameters": ROPE}},
    "rope_theta in a GPT-NeoX": {"base": "neox", "config": {"rope_theta": 50.0}, "drop": ["rotary_emb_base"]},
    "biases that a Llama has not": {"base": "llama", "add": LLAMA_BIASES},
    "attention_bias": {"base": "llama", "add": LLAMA_BIASES, "config": {"attention_bias": True}},
    "mlp_bias": {"base": "llama", "add": LLAMA_BIASES, "config": {"mlp_bias": True}},
    "a bias that a Qwen2 has not": {
        "base": "qwen2", "add": {"model.layers.0.self_attn.o_proj.bias": [36]}, "config": {"attention_bias": True},
    },
    "attention_bias off in a GPT-NeoX": {"base": "neox", "config": {"attention_bias": False}},
    "a bias on the output matrix": {"base": "llama", "add": {"lm_head.bias": [337]}},
    "a bias on the embedding": {"base": "gpt2", "add": {"transformer.wte.bias": [301]}},
    "num_attention_heads in a GPT-2": {"base": "gpt2", "config": {"num_attention_heads": 6}},
}


def write_folder(folder, base, config=None, add=None, rename=None, drop=()):
    shutil.copytree(FIXTURES / base, folder, dirs_exist_ok=True)
    settings = json.loads((folder / "config.json").read_text()) | (config or {})
    (folder / "config.json").write_text(json.dumps({key: settings[key] for key in settings if key not in drop}))
    stored = load_file(FIXTURES / base / "model.safetensors")
    tensors = {(rename or {}).get(name, name): values.float() for name, values in stored.items()}
    for name, shape in (add or {}).items():
        tensors[name] = torch.arange(torch.Size(shape).numel()).double().square().sin().float().reshape(shape)
    save_file(tensors, folder / "model.safetensors", {"format": "pt"})


def main():
    torch.set_num_threads(1)
    variants = {}
    for name, changes in VARIANTS.items():
        with tempfile.TemporaryDirectory() as folder:
            write_folder(Path(folder), **changes)
            tokens = json.loads((Path(folder) / "expected.json").read_text())["tokens"][0]
            logits = HookedModel(folder).logits(tokens)
        variants[name] = changes | {"logits": [round(x, 5) for x in logits[:32].tolist()], "next": int(logits.argmax())}
    (FIXTURES / "variants.json").write_text(json.dumps(variants) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
