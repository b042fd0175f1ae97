#!/usr/bin/env python3
"""Writes tiny random GGUF models to test/fixtures/models/gguf, with what transformers computes from them.

Put a checkout of llama.cpp, and its gguf-py folder, on PYTHONPATH: its converter writes the files.
Name the models to write, or none for all. test/fixtures/models/README.md describes the files.
"""
import json
import sys
import tempfile
from pathlib import Path

import gguf
import numpy as np
import torch
from conversion import ModelBase, get_model_class
from safetensors.torch import load_file, save_file
from transformers import AutoConfig, PreTrainedTokenizerFast
from transformers.models.auto.modeling_auto import MODEL_FOR_CAUSAL_LM_MAPPING_NAMES

import tiny_models as tiny
from hooks import HookedModel

FIXTURES = tiny.FIXTURES / "gguf"
Type = gguf.GGMLQuantizationType
# Queries, keys and values all differ, and so do the two halves of a gated MLP.
TYPES = {
    "token_embd": Type.Q5_0, "output": Type.Q4_1, "attn_q": Type.Q4_0, "attn_k": Type.Q8_0, "attn_v": Type.F16,
    "attn_qkv": Type.Q8_0, "attn_output": Type.Q5_1, "ffn_gate": Type.MXFP4, "ffn_up": Type.Q4_0, "ffn_down": Type.Q4_1,
}
# A quantized row is a multiple of 32. One key head of 8 ends inside a panel.
SIZES = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 4, "num_key_value_heads": 1, "head_dim": 8}
GEMMA = SIZES | {"query_pre_attn_scalar": 8, "rms_norm_eps": 1e-6}

# Name: the tiny model whose config it starts from, and what differs.
# A file records no window for Mistral or Qwen, and no rotary base for GPT-NeoX.
MODELS = {
    "gpt2": (tiny.gpt2, {"n_embd": 32, "n_head": 4, "n_inner": None, "n_ctx": tiny.CONTEXT}),
    "neox": (tiny.neox, {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 4, "rotary_emb_base": 10000}),
    "llama": (tiny.llama3, SIZES | {"rope_scaling": {"rope_type": "linear", "factor": 3.0}, "attention_bias": True}),
    "llama3": (tiny.llama3, SIZES),
    "mistral": (tiny.mistral, SIZES | {"sliding_window": None, "num_key_value_heads": 2, "head_dim": 16}),
    "qwen2": (tiny.qwen2, SIZES),
    "qwen3": (tiny.qwen3, SIZES | {"use_sliding_window": False}),
    "gemma2": (tiny.gemma2, GEMMA),
    "gemma3": (tiny.gemma3, GEMMA | {"num_hidden_layers": 6, "sliding_window_pattern": 6}),
    "phi3": (tiny.phi3, SIZES),
    "olmo2": (tiny.olmo2, SIZES),
}
# transformers' own reading of the file confirms the reference, for the families that it reads in full.
READ_BY_TRANSFORMERS = {"gpt2", "qwen2", "qwen3", "gemma2", "gemma3"}


def write_original(folder, name, seed):
    base, changes = MODELS[name]
    config, tokenizer, settings = base()
    config = config.get("text_config", config) | changes
    config["architectures"] = [MODEL_FOR_CAUSAL_LM_MAPPING_NAMES[config["model_type"]]]
    tiny.write_json(folder / "config.json", config)
    tiny.write_json(folder / "tokenizer_config.json", {"tokenizer_class": "PreTrainedTokenizerFast"} | settings)
    tokenizer.save(str(folder / "tokenizer.json"))
    weights = tiny.draw_weights(AutoConfig.from_pretrained(folder), torch.Generator().manual_seed(seed))
    save_file({key: values.float() for key, values in weights.items()}, folder / "model.safetensors")
    return config


def convert(folder, config, path):
    """Returns llama.cpp's map of tensor names."""

    class Converter(base := get_model_class(config["architectures"][0])):
        model_arch = base.model_arch

        def set_vocab(self):
            self._set_vocab_gpt2()

        def get_vocab_base_pre(self, _tokenizer):
            return "gpt-2"

        def tensor_force_quant(self, _name, new_name, _block, _dimensions):
            return TYPES.get(new_name.split(".")[-2], Type.F32)

    hparams = config | ModelBase.load_hparams(folder, False)
    converter = Converter(folder, gguf.LlamaFileType.MOSTLY_Q4_0, path, hparams=hparams, eager=True, model_name="tiny")
    converter.write()
    return converter.tensor_map


def round_original(folder, path, names):
    """Rounds each row as the file does. The converter moves whole rows only, so they are the same rows."""
    types = {tensor.name: tensor.tensor_type for tensor in gguf.GGUFReader(path).tensors}
    weights = load_file(folder / "model.safetensors")
    for name, values in weights.items():
        kind = types[names.get_name(name, try_suffixes=(".weight", ".bias"))]
        turn = (lambda x: x.t().contiguous()) if ".c_" in name else (lambda x: x)
        weights[name] = turn(torch.tensor(gguf.dequantize(gguf.quantize(turn(values).numpy(), kind), kind)))
    save_file(weights, folder / "model.safetensors", {"format": "pt"})


def write_model(folder, name, seed):
    """False if this seed's continuation is nearly tied, stops, or leaves the tokenizer's ids."""
    path = FIXTURES / f"{name}.gguf"
    config = write_original(folder, name, seed)
    round_original(folder, path, convert(folder, config, path))
    model, tokenizer = HookedModel(folder), PreTrainedTokenizerFast.from_pretrained(folder)
    tokens = tokenizer(tiny.PROMPTS, add_special_tokens=False)["input_ids"]
    continuation, lead = model.greedy(tokens[0])
    if lead < tiny.MIN_LEAD or max(continuation) >= len(tokenizer) or tokenizer.eos_token_id in continuation:
        return False
    sites = [model.capture(ids) for ids in tokens]
    if name in READ_BY_TRANSFORMERS:
        direct = HookedModel(FIXTURES, gguf_file=path.name, config=model.config)
        torch.testing.assert_close(direct.logits(tokens[3]), sites[3]["logits"], rtol=1e-4, atol=1e-4)
    expected = {
        "resid_post": torch.stack([site["resid_post"][:, -1] for site in sites]),
        "logits": sites[3]["logits"],
        "token_log_probabilities": model.token_log_probabilities(tokens[3]),
    }
    save_file(expected, FIXTURES / f"{name}.safetensors")
    record = {"prompts": tiny.PROMPTS, "tokens": tokens, "continuation": continuation}
    (FIXTURES / f"{name}.json").write_text(json.dumps(record) + "\n", encoding="utf-8")
    return True


def write_types():
    """256 values of each type that Python's gguf decodes, from random bytes that give finite values."""
    random, tensors = np.random.default_rng(0), {}
    for kind in Type:
        values, size = gguf.GGML_QUANT_SIZES[kind]
        if values == 1 or kind not in gguf.quants._type_traits:
            continue
        floats = np.array([np.nan])
        while not np.isfinite(floats).all():
            stored = random.integers(256, size=256 // values * size, dtype=np.uint8)
            with np.errstate(all="ignore"):
                floats = gguf.dequantize(stored, kind)
        tensors |= {f"{kind.name}.bytes": torch.tensor(stored).half(), f"{kind.name}.values": torch.tensor(floats)}
    save_file(tensors, FIXTURES / "types.safetensors")


def main():
    torch.set_num_threads(1)
    FIXTURES.mkdir(exist_ok=True)
    write_types()
    for name in sys.argv[1:] or MODELS:
        with tempfile.TemporaryDirectory() as folder:
            if not any(write_model(Path(folder), name, seed) for seed in range(50)):
                raise SystemExit(f"{name}: no seed gave a continuation without near ties")
        print(f"wrote {name}")


if __name__ == "__main__":
    main()
