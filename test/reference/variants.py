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
QWEN3_BIASES = {
    f"model.layers.{layer}.self_attn.{name}_proj.bias": [size]
    for layer in range(3) for name, size in zip("qkvo", (24, 12, 12, 20))
}
FIRST_SLIDES = ["sliding_attention", "full_attention", "full_attention"]
LLAMA3_ROPE = {
    "rope_type": "llama3", "rope_theta": 90.0, "factor": 32.0, "low_freq_factor": 1.0, "high_freq_factor": 4.0,
    "original_max_position_embeddings": 32,
}
FACTORS = {"short_factor": [1.5, 1.1, 2.0], "long_factor": [2.0, 5.0, 7.0]}
LONGROPE = FACTORS | {"rope_type": "longrope", "rope_theta": 70.0, "partial_rotary_factor": 0.75, "factor": 16.0}
GEMMA3_TEXT = {
    "base": "gemma3", "strip": "language_model.", "drop": ["text_config", "vision_config"],
    "config": {
        "model_type": "gemma3_text", "vocab_size": 301, "num_hidden_layers": 3, "hidden_size": 20, "intermediate_size": 27,
        "num_attention_heads": 4, "num_key_value_heads": 2, "head_dim": 6, "sliding_window": 5,
    },
}
GEMMA3_NEW = {
    "layer_types": FIRST_SLIDES, "query_pre_attn_scalar": 4, "final_logit_softcapping": 2.0,
    "rope_parameters": {
        "sliding_attention": {"rope_type": "default", "rope_theta": 20.0},
        "full_attention": {"rope_type": "linear", "factor": 8.0},
    },
}

# A variant can set `config` keys or `drop` them, and `add` tensors of given shapes or `rename` some,
# or `strip` a prefix from their names.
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
    "linear scaling": {"base": "llama", "config": {"rope_scaling": {"type": "linear", "factor": 3.0}}},
    "linear scaling in a GPT-NeoX": {"base": "neox", "config": {"rope_scaling": {"rope_type": "linear", "factor": 3.0}}},
    "llama3 scaling in rope_parameters": {"base": "llama3", "drop": ["rope_scaling"], "config": {"rope_parameters": LLAMA3_ROPE}},
    "a Qwen2's window": {"base": "qwen2", "config": {"use_sliding_window": True, "sliding_window": 5, "max_window_layers": 0}},
    "a Qwen2's window that is turned off": {"base": "qwen2", "config": {"sliding_window": 5, "max_window_layers": 0}},
    "layer_types in a Qwen3": {"base": "qwen3", "config": {"layer_types": FIRST_SLIDES}},
    "attention_bias in a Qwen3": {"base": "qwen3", "add": QWEN3_BIASES, "config": {"attention_bias": True}},
    "a Mistral without a window": {"base": "mistral", "config": {"sliding_window": None}},
    "layer_types in a Mistral": {"base": "mistral", "config": {"layer_types": FIRST_SLIDES}},
    "layer_types in a Gemma 2": {"base": "gemma2", "config": {"layer_types": FIRST_SLIDES}},
    "a Gemma 2's default caps": {"base": "gemma2", "drop": ["attn_logit_softcapping", "final_logit_softcapping"]},
    "a Gemma 2 without caps": {"base": "gemma2", "config": {"attn_logit_softcapping": None, "final_logit_softcapping": None}},
    "Gemma 3's text model alone, with its defaults": GEMMA3_TEXT,
    "Gemma 3's text model alone, as transformers 5 saves it": GEMMA3_TEXT | {"config": GEMMA3_TEXT["config"] | GEMMA3_NEW},
    "a Phi-3 without longrope": {"base": "phi3", "config": {"rope_scaling": None, "sliding_window": None}},
    "longrope in rope_parameters": {"base": "phi3", "drop": ["rope_scaling"], "config": {"rope_parameters": LONGROPE}},
    "longrope called su, with its amplitude given": {
        "base": "phi3", "config": {"rope_scaling": FACTORS | {"type": "su", "attention_factor": 1.4}, "original_max_position_embeddings": 8},
    },
    "attention_layers in a GPT-Neo": {"base": "neo", "config": {"attention_layers": ["local", "global", "global"]}},
}


def write_folder(folder, base, config=None, add=None, rename=None, drop=(), strip=""):
    shutil.copytree(FIXTURES / base, folder, dirs_exist_ok=True)
    settings = json.loads((folder / "config.json").read_text()) | (config or {})
    (folder / "config.json").write_text(json.dumps({key: settings[key] for key in settings if key not in drop}))
    stored = load_file(FIXTURES / base / "model.safetensors")
    tensors = {(rename or {}).get(name, name).removeprefix(strip): values.float() for name, values in stored.items()}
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
