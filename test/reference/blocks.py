#!/usr/bin/env python3
"""Writes test/fixtures/models/blocks.json: tiny models whose blocks have different settings.

Each case changes a transformers model, and returns the same change as BlockSpec fields by layer.
"""
import copy
import json

import torch

from hooks import HookedModel
from tiny_models import FIXTURES

PROMPT = 3
WINDOW = 5


def window():
    kinds = ["sliding_attention", "full_attention", "sliding_attention"]
    model = HookedModel(FIXTURES / "qwen2", use_sliding_window=True, sliding_window=WINDOW, layer_types=kinds)
    return "qwen2", model, {0: {"window": WINDOW}, 2: {"window": WINDOW}}


def attention_scale():
    model = HookedModel(FIXTURES / "gpt2", scale_attn_by_inverse_layer_idx=True)
    head_width = model.config.n_embd // model.config.n_head
    return "gpt2", model, {layer: {"attentionScale": head_width**-0.5 / (layer + 1)} for layer in (1, 2)}


def rotary_base():
    model = HookedModel(FIXTURES / "llama")
    config = copy.deepcopy(model.config)
    config.rope_parameters["rope_theta"] = 30.0
    rotary = type(model.model.model.rotary_emb)(config)

    def use_own_table(_block, args, kwargs):
        return args, kwargs | {"position_embeddings": rotary(args[0], kwargs["position_ids"])}

    model.blocks[1].register_forward_pre_hook(use_own_table, with_kwargs=True)
    return "llama", model, {1: {"rotary": {"width": config.head_dim, "base": 30}}}


def norm_kind():
    model = HookedModel(FIXTURES / "gpt2")
    for name in ("ln_1", "ln_2"):
        norm = torch.nn.RMSNorm(model.config.n_embd, eps=model.config.layer_norm_epsilon)
        norm.weight = getattr(model.blocks[1], name).weight
        setattr(model.blocks[1], name, norm)
    return "gpt2", model, {1: {"norm": "rms"}}


def sequential():
    model = HookedModel(FIXTURES / "neox")
    model.blocks[1].use_parallel_residual = False
    return "neox", model, {1: {"parallel": False}}


def main():
    cases = {}
    for case in (window, attention_scale, rotary_base, norm_kind, sequential):
        base, model, blocks = case()
        ids = json.loads((FIXTURES / base / "expected.json").read_text())["tokens"][PROMPT]
        cases[case.__name__] = {
            "base": base,
            "blocks": blocks,
            "tokenLogProbabilities": [round(x, 6) for x in model.token_log_probabilities(ids).tolist()],
            "pattern": [round(x, 7) for x in model.capture(ids)["pattern"][-1, 0].tolist()],
            "continuation": model.greedy(ids)[0][:5],
        }
    lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(case)}" for name, case in cases.items())
    (FIXTURES / "blocks.json").write_text(f"{{\n{lines}\n}}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
