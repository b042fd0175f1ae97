"""Reads and edits a transformers model's activations through PyTorch hooks."""
from collections import defaultdict
from contextlib import ExitStack

import torch
from transformers import AutoModelForCausalLM

NEW_TOKENS = 15

# Per family: the list of blocks, the final norm, and in a block the attention, its output projection, the module
# that reads resid_mid, and those that write attn_out and mlp_out. A family that is not listed uses Llama's names.
LLAMA_PARTS = ("layers", "norm", "self_attn", "self_attn.o_proj", "post_attention_layernorm", "self_attn.o_proj", "mlp")
NORMS_AFTER = ("post_attention_layernorm", "post_feedforward_layernorm")
GEMMA_PARTS = (*LLAMA_PARTS[:4], "pre_feedforward_layernorm", *NORMS_AFTER)
PARTS = {
    "gpt2": ("h", "ln_f", "attn", "attn.c_proj", "ln_2", "attn.c_proj", "mlp"),
    "gpt_neo": ("h", "ln_f", "attn", "attn.attention.out_proj", "ln_2", "attn.attention.out_proj", "mlp"),
    "gpt_neox": (
        "layers", "final_layer_norm", "attention", "attention.dense", "post_attention_layernorm", "attention.dense", "mlp",
    ),
    "gemma2": GEMMA_PARTS,
    "gemma3": GEMMA_PARTS,
    "gemma3_text": GEMMA_PARTS,
    "olmo2": (*LLAMA_PARTS[:4], "mlp", *NORMS_AFTER),
}


def stream_of(block_output):
    """GPT-Neo's blocks return their attention pattern too."""
    return block_output[0] if isinstance(block_output, tuple) else block_output


class HookedModel:
    """A checkpoint in float32 with eager attention, run one prompt at a time."""

    def __init__(self, source, revision=None, **config):
        self.model = AutoModelForCausalLM.from_pretrained(
            source, revision=revision, dtype=torch.float32, attn_implementation="eager", **config
        ).eval()
        self.config = self.model.config.get_text_config()
        blocks, final_norm, *in_block = PARTS.get(self.config.model_type, LLAMA_PARTS)
        text_model = getattr(self.model.base_model, "language_model", self.model.base_model)
        self.blocks = text_model.get_submodule(blocks)
        self.final_norm = text_model.get_submodule(final_norm)
        self.attentions, self.projections, self.mid_readers, self.attention_writers, self.mlp_writers = (
            [block.get_submodule(name) for block in self.blocks] for name in in_block
        )

    @torch.inference_mode()
    def logits(self, ids):
        """[vocabulary], at the last token."""
        return self.model(input_ids=torch.tensor([ids]), use_cache=False).logits[0, -1].clone()

    @torch.inference_mode()
    def token_log_probabilities(self, ids):
        """[token]: log P(token | the tokens before it), and 0 for the first."""
        rows = self.model(input_ids=torch.tensor([ids]), use_cache=False).logits[0].log_softmax(-1)
        return torch.cat([torch.zeros(1), rows[range(len(ids) - 1), ids[1:]]])

    def greedy(self, ids, stop=()):
        """The likeliest next tokens, and the least by which one led the runner-up's logit."""
        new, leads = [], []
        while len(new) < NEW_TOKENS:
            top = self.logits(ids + new).topk(2)
            leads.append(float(top.values[0] - top.values[1]))
            if int(top.indices[0]) in stop:
                break
            new.append(int(top.indices[0]))
        return new, min(leads)

    def capture(self, ids):
        """Every site. Hooks registered before this call have already made their edits."""
        seen = defaultdict(list)

        def keep_input(name, module, pick=lambda inputs: inputs[0][0]):
            return module.register_forward_pre_hook(lambda _, inputs: seen[name].append(pick(inputs).clone()))

        def keep_output(name, module, pick=lambda output: output[0]):
            return module.register_forward_hook(lambda _, __, output: seen[name].append(pick(output).clone()))

        with ExitStack() as hooks:
            for layer, block in enumerate(self.blocks):
                attention, projection = self.attentions[layer], self.projections[layer]
                hooks.enter_context(keep_input("resid_pre", block))
                hooks.enter_context(keep_output("pattern", attention, lambda output: output[1][0, :, -1]))
                hooks.enter_context(keep_input("heads", projection, lambda inputs: inputs[0][0, -1]))
                hooks.enter_context(keep_output("attn_out", self.attention_writers[layer]))
                if not getattr(self.config, "use_parallel_residual", False):
                    hooks.enter_context(keep_input("resid_mid", self.mid_readers[layer]))
                hooks.enter_context(keep_output("mlp_out", self.mlp_writers[layer]))
                hooks.enter_context(keep_output("resid_post", block, lambda output: stream_of(output)[0]))
            hooks.enter_context(keep_output("final_norm", self.final_norm))
            logits = self.logits(ids)

        sites = {name: torch.stack(layers) for name, layers in seen.items()}
        return sites | {"final_norm": sites["final_norm"][0], "logits": logits}
